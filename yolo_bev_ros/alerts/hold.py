"""A clear contact that does not sound yet, as it may prove to be someone whose alert is already sounding."""

from dataclasses import dataclass

WAIT_S, LONGEST_WAIT_S = 8.0, 15.0
"""For another camera's proof.

The wait is renewed while the two move deeper into each other's view, as when the ship draws away from them.
"""
DEEPER_SIGMAS = 0.1
SECOND_LOOK_S = 2.0
"""To be compared with an alert that has only just sounded."""


@dataclass
class Hold:
    """Unless the proof comes, the contact sounds when this ends, whether or not it is still in view."""

    since_s: float
    until_s: float
    camera_ids: tuple[str, ...] = ()
    """Those whose pictures up to `until_s` are awaited, if they are late."""
    sigmas_in_view: float | None = None

    def note_depth(self, sigmas_in_view: float, time_s: float) -> None:
        """Takes how deep the contact and its likely twin lie in each other's view."""
        if self.sigmas_in_view is None:
            self.sigmas_in_view = sigmas_in_view
        elif sigmas_in_view > self.sigmas_in_view + DEEPER_SIGMAS:
            self.sigmas_in_view = sigmas_in_view
            self.renew(time_s, WAIT_S)

    def renew(self, time_s: float, wait_s: float) -> None:
        """Lets it last that long from then, within the longest wait."""
        self.until_s = max(self.until_s, min(time_s + wait_s, self.since_s + LONGEST_WAIT_S))
