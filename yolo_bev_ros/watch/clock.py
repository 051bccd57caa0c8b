"""The watch's time: that of the pictures' stamps, carried on by the host's clock when they stop."""

NO_FRAMES_AFTER_S = 2.0
LEAST_STEP_S = 10.0
"""Less is a late picture, and matters little to anyone's drift."""


class WatchClock:
    def __init__(self) -> None:
        self.now_s = 0.0
        self.last_frame_s: float | None = None
        self._host_s: float | None = None
        self._last_stamp_s: float | None = None
        self._ahead_of_host_s = 0.0
        self._steady_s: float | None = None
        self._stepped_s = 0.0

    @property
    def has_started(self) -> bool:
        return self._host_s is not None or self.last_frame_s is not None

    @property
    def has_frames(self) -> bool:
        return self.last_frame_s is not None and abs(self.now_s - self.last_frame_s) <= NO_FRAMES_AFTER_S

    def take_step(self) -> float:
        """How far the time has been set, as against having passed, since the last call."""
        step_s, self._stepped_s = self._stepped_s, 0.0
        return step_s if self._steady_s is not None and abs(step_s) >= LEAST_STEP_S else 0.0

    def tick(self, host_s: float, steady_s: float | None) -> None:
        if steady_s is not None and self._steady_s is not None and self._host_s is not None:
            self._stepped_s = (host_s - self._host_s) - (steady_s - self._steady_s)
        self._steady_s = steady_s
        if self._host_s is None and self.last_frame_s is not None:
            self._ahead_of_host_s = self.now_s - host_s
        self._host_s = host_s
        self.now_s = host_s + self._ahead_of_host_s

    def frame(self, stamp_s: float) -> float:
        """Returns the frame's time. A camera whose stamp is stuck gets the watch's own, or nothing could alert."""
        if stamp_s != self._last_stamp_s:
            self._stepped_s, self.now_s = stamp_s - self.now_s, stamp_s
            self._ahead_of_host_s = stamp_s - (self._host_s or 0.0)
        self._last_stamp_s, self.last_frame_s = stamp_s, self.now_s
        return self.now_s
