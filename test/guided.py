"""A scripted scene whose drone flies by the watch's guidance, through the follower."""

from scripted import Scene, place

from yolo_bev_ros.search.follower import Aircraft, Follower
from yolo_bev_ros.sources.simulator.drone import ObedientDrone


class GuidedFlight:
    """Like the node, it hears guidance once a second and whenever an alert is raised."""

    def __init__(self, scene: Scene):
        self.scene, self.follower = scene, Follower(scene.watch.settings.follower)
        self.drone = ObedientDrone(complex(*scene.drone_m), scene.height_m, velocity_mps=complex(*scene.velocity_mps))
        self.situation, self._heard_s, self._raised = None, float("-inf"), 0
        scene.velocity_mps, scene.flushes = (0, 0), False

    @property
    def guidance(self):
        return self.situation.search.guidance[0]

    def step(self):
        """One frame."""
        scene, drone = self.scene, self.drone
        aircraft = Aircraft(scene.time_s, place(*scene.drone_m), drone.height_m - scene.deck_m)
        drone.fly(self.follower.command(aircraft, scene.time_s), 1 / scene.rate_hz)
        scene.drone_m, scene.height_m = (drone.place_m.real, drone.place_m.imag), drone.height_m
        scene.yaw_deg, scene.pitch_deg = drone.yaw_deg, drone.pitch_deg
        raised = len({contact.alert_id for contact in scene.fly(0).contacts})
        if scene.time_s - self._heard_s > 0.99 or raised > self._raised:
            self.situation, self._heard_s = scene.watch.situation(), scene.time_s
            self.follower.hear(self.guidance, scene.time_s)
        self._raised = raised

    def fly(self, seconds, until=lambda: False):
        """Returns whether the condition came true."""
        for _ in range(round(seconds * self.scene.rate_hz)):
            self.step()
            if until():
                return True
        return False
