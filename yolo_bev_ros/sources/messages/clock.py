"""Puts every message on one clock, whether it is stamped by the drone, by another machine, or not at all."""

from collections import deque

from yolo_bev_ros.sources.messages.profiles import Role

# Whose clock is the common one: the first of these that is near the host's, or failing that the first with a stamp.
CLOCK_OWNERS: tuple[Role, ...] = ("fix", "body_attitude", "attitude", "relative_altitude", "image")

# Less than this behind the common clock is lateness, and must stay visible as such. More is another clock,
# such as the time since boot.
ANOTHER_CLOCK_S = 600.0
# The ship's receiver hangs on another machine, and has no radio link to be late over.
ANOTHER_CLOCK_ON_THE_SHIP_S = 2.0
CLOCK_JUMP_S = 1.0


class _Stamps:
    """How one topic's stamps stand to the host's clock."""

    def __init__(self) -> None:
        self.last_s = 0.0
        self.lead_s = 0.0
        self._recent_leads_s: deque[float] = deque(maxlen=4)

    def observe(self, stamp_s: float, arrival_s: float) -> None:
        if stamp_s < self.last_s - CLOCK_JUMP_S:
            self._recent_leads_s.clear()
        self.last_s = stamp_s
        self._recent_leads_s.append(stamp_s - arrival_s)
        self.lead_s = max(self._recent_leads_s)  # The message that was least delayed on its way.


class CommonClock:
    def __init__(self) -> None:
        self._stamps: dict[Role, _Stamps] = {}
        self._lead_s: float | None = None

    def now(self, arrival_s: float) -> float:
        return arrival_s + (self._lead_s or 0.0)

    def time_of(self, role: Role, stamp_s: float, arrival_s: float) -> float:
        """`stamp_s` is 0 for a message with no stamp."""
        if stamp_s <= 0:
            # A lens belongs with the pictures that arrive beside it, however late those are.
            image = self._stamps.get("image") if role == "camera_info" else None
            return arrival_s + image.lead_s + self._shift_s("image") if image else self.now(arrival_s)
        stamps = self._stamps.setdefault(role, _Stamps())
        if stamp_s != stamps.last_s:
            stamps.observe(stamp_s, arrival_s)
            leads_s = [self._stamps[owner].lead_s for owner in CLOCK_OWNERS if owner in self._stamps]
            self._lead_s = min(leads_s, key=lambda lead_s: abs(lead_s) > ANOTHER_CLOCK_S, default=None)
        elif role == "image":
            # Telemetry under a stuck stamp must go stale, but evidence builds up only while the pictures' time runs.
            stamp_s = arrival_s + stamps.lead_s
        return stamp_s + self._shift_s(role)

    def _shift_s(self, role: Role) -> float:
        if self._lead_s is None:
            return 0.0
        behind_s = self._lead_s - self._stamps[role].lead_s
        limit_s = ANOTHER_CLOCK_ON_THE_SHIP_S if role == "ship_fix" else ANOTHER_CLOCK_S
        return behind_s if abs(behind_s) > limit_s else 0.0
