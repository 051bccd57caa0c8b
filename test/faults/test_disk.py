"""The node's whole home, with its incident log and ROS's own, on a small disk that fails."""

import resource
import shutil
import signal
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest
from faults.drone import SETTINGS, Drone
from faults.namespaces import namespace, require_namespaces
from ros.flying import ERROR, OK

from yolo_bev_ros.alerts.incident_log import IncidentLog


class Disk:
    def __init__(self, holder_id, path):
        self.path, self.seen_from_here = path, Path(f"/proc/{holder_id}/root{path}")
        self.enter = ["nsenter", "-t", str(holder_id), "-U", "-m", "--preserve-credentials"]
        self.mount("-t", "tmpfs", "-o", "size=32m", "none")

    def mount(self, *options):
        subprocess.run([*self.enter, "mount", *options, self.path], check=True)

    def fill(self):
        with suppress(OSError), (self.seen_from_here / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(1 << 20))
        assert shutil.disk_usage(self.seen_from_here).free == 0

    def free(self):
        (self.seen_from_here / "ballast").unlink()

    def stored_ids(self):
        copy = shutil.copytree(self.seen_from_here / "yolo_bev_ros", self.path / "copy")  # outside the mount
        with closing(IncidentLog(copy / "incidents.sqlite3")) as log:
            ids = [entry.event.alert.id for entry in log.latest()]
        shutil.rmtree(copy)
        return ids


@pytest.fixture
def disk(harness, tmp_path):
    require_namespaces()
    with namespace("-rm") as holder_id:
        disk = Disk(holder_id, tmp_path)
        harness.launcher = disk.enter
        harness.environment |= dict.fromkeys(("HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path))
        harness.environment["ROS_LOG_DIR"] = str(tmp_path / "ros")
        yield disk


def test_alerts_go_out_whatever_the_disk_does_and_are_stored_when_it_recovers(harness, disk):
    def goes_out_unstored(cause):
        alert = harness.call("raise").alert
        harness.wait_for(lambda: alert.id in [event.id for event in drone.raised()])
        assert "not stored" in drone.says("incident log", ERROR, cause).message

    def catches_up():
        drone.says("incident log", OK)
        assert disk.stored_ids() == [event.id for event in drone.raised()]

    def restarts_with_every_alert():
        harness.start_node(SETTINGS)
        assert [alert.id for alert in drone.next_alerts()] == [event.id for event in drone.raised()]

    with Drone(harness) as drone:
        disk.fill()
        harness.start_node(SETTINGS)
        harness.wait_for(drone.raised)
        drone.says("incident log", ERROR, "the disk is full")
        disk.free()
        catches_up()

        disk.fill()
        goes_out_unstored("the disk is full")
        disk.free()
        catches_up()

        # A disk with open files cannot be remounted read-only, but this too refuses every write.
        resource.prlimit(harness.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        goes_out_unstored("I/O error")
        resource.prlimit(harness.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        catches_up()

        shutil.rmtree(disk.seen_from_here / "yolo_bev_ros")
        assert harness.call("raise").success
        harness.wait_for(lambda: len(drone.raised()) == 4)
        drone.says("incident log", OK, "it had been deleted")
        catches_up()

        harness.stop_node(signal.SIGKILL)
        (disk.seen_from_here / "yolo_bev_ros/incidents.sqlite3-shm").unlink()
        disk.mount("-o", "remount,ro")
        restarts_with_every_alert()
        goes_out_unstored("the disk is read-only")
        disk.mount("-o", "remount,rw")
        catches_up()

        assert harness.stop_node() == 0
        disk.fill()
        restarts_with_every_alert()
        drone.says("incident log", ERROR, "the disk is full")
