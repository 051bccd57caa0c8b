"""Puts every message on one clock, whether it is stamped by the drone, by another machine, or not at all."""

from collections import deque

from yolo_bev_ros.sources.messages.profiles import SHIP_ROLES, Role
from yolo_bev_ros.sources.messages.topic_warnings import TopicWarnings

# Whose clock is the common one: the first of these that is near the host's and has not stepped, as far as any is.
CLOCK_OWNERS: tuple[Role, ...] = ("fix", "body_attitude", "attitude", "relative_altitude", "image")

# Less than this behind the common clock is lateness, and must stay visible as such. More is another clock,
# such as the time since boot.
ANOTHER_CLOCK_S = 600.0
# Late telemetry goes stale, but a picture that seems late would be given the pose of another moment.
LATEST_PICTURE_S = 10.0
# For a clock that has stepped; and for the ship's, as its receiver has no radio link to be late over.
IN_STEP_S = 2.0
CLOCK_JUMP_S = 1.0
ZERO_STAMPS = "its stamps are zero, so pictures are timed by their arrival, and any delay misplaces people"


class _Stamps:
    """How one topic's stamps stand to the host's clock."""

    def __init__(self, stamp_s: float, arrival_s: float) -> None:
        self.last_s = self._first_s = stamp_s
        self.changed_at_s = arrival_s
        self.lead_s = self.best_lead_s = stamp_s - arrival_s
        self.has_stepped = False
        self._recent_leads_s = deque([self.lead_s], maxlen=4)

    def agrees_with(self, other: "_Stamps") -> bool:
        return abs(self.lead_s - other.lead_s) <= IN_STEP_S

    def observe(self, stamp_s: float, arrival_s: float) -> None:
        """Lateness neither turns stamps back, nor makes one earlier than the earliest so far: a step does."""
        lead_s = stamp_s - arrival_s
        if stamp_s < self.last_s - CLOCK_JUMP_S or lead_s > self.best_lead_s + IN_STEP_S:
            self._recent_leads_s.clear()
            is_a_loop = abs(stamp_s - self._first_s) < CLOCK_JUMP_S  # as of a bag, whose other topics follow
            self.has_stepped, self.best_lead_s = not is_a_loop, lead_s
        self.last_s, self.changed_at_s, self.best_lead_s = stamp_s, arrival_s, max(self.best_lead_s, lead_s)
        self._recent_leads_s.append(lead_s)
        self.lead_s = max(self._recent_leads_s)  # The message that was least delayed on its way.


class CommonClock:
    def __init__(self, warnings: TopicWarnings) -> None:
        self._warnings = warnings
        self._stamps: dict[Role, _Stamps] = {}
        self._lead_s: float | None = None

    def now(self, arrival_s: float) -> float:
        return arrival_s + (self._lead_s or 0.0)

    def time_of(self, role: Role, stamp_s: float, arrival_s: float) -> float:
        """`stamp_s` is 0 for a message with no stamp."""
        if stamp_s <= 0:
            if role == "image":
                self._warnings.note(role, ZERO_STAMPS, arrival_s, of_stamps=True)
            # A lens belongs with the pictures that arrive beside it, however late those are.
            image = self._stamps.get("image") if role == "camera_info" else None
            return arrival_s + image.lead_s + self._shift_s("image") if image else self.now(arrival_s)
        stamps = self._stamps.get(role)
        if stamps is None or stamp_s != stamps.last_s:
            self._observe(role, stamp_s, arrival_s)
        elif role != "camera_info":
            if arrival_s - stamps.changed_at_s > IN_STEP_S:
                self._warnings.note(role, "its stamp is stuck", arrival_s, of_stamps=True)
            if role == "image":
                # Telemetry under a stuck stamp must go stale, but evidence builds only while the pictures' time runs.
                stamp_s = arrival_s + stamps.lead_s
        return stamp_s + self._shift_s(role)

    def _observe(self, role: Role, stamp_s: float, arrival_s: float) -> None:
        if stamps := self._stamps.get(role):
            stamps.observe(stamp_s, arrival_s)
        else:
            stamps = self._stamps[role] = _Stamps(stamp_s, arrival_s)
        owners = [self._stamps[name] for name in CLOCK_OWNERS if name in self._stamps]
        if not owners:
            return
        running = [each for each in owners if abs(arrival_s - each.changed_at_s) <= IN_STEP_S]
        if len(running) > 1 and all(each.has_stepped and each.agrees_with(stamps) for each in running):
            for each in owners:  # They share a clock, which has been set.
                each.has_stepped = each not in running
        owner = min(owners, key=lambda each: (abs(each.lead_s) > ANOTHER_CLOCK_S, each.has_stepped))
        self._lead_s, behind_s = owner.lead_s, owner.lead_s - stamps.lead_s
        if stamps.agrees_with(owner):
            stamps.has_stepped &= owner.has_stepped
        elif role in CLOCK_OWNERS and (stamps.has_stepped or abs(behind_s) < ANOTHER_CLOCK_S):
            offset = f"{abs(behind_s):.0f} s {'behind' if behind_s > 0 else 'ahead of'} the others"
            remedy = ", so it is timed by its arrival" if self._shift_s(role) else ""
            self._warnings.note(role, f"its stamps are {offset}{remedy}", arrival_s, of_stamps=True)

    def _shift_s(self, role: Role) -> float:
        if self._lead_s is None:
            return 0.0
        stamps = self._stamps[role]
        behind_s = self._lead_s - stamps.lead_s
        limit_s = IN_STEP_S if role in SHIP_ROLES or stamps.has_stepped else ANOTHER_CLOCK_S
        was_never_prompt = role == "image" and self._lead_s - stamps.best_lead_s > LATEST_PICTURE_S
        return behind_s if abs(behind_s) > limit_s or was_never_prompt else 0.0
