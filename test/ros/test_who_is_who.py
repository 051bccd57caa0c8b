"""The operator's answers as services, and a restart whose camera is on another clock than its host."""

import signal
import time

from ros.flying import fly, hover, rows_of
from yolo_bev_ros.msg import LatLon

from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.message_types import seconds
from yolo_bev_ros.outputs.messages import Output

YEAR_S = 365 * 86_400


def test_answers_by_service_survive_a_kill_and_a_camera_clock_from_another_year_moves_nobody(harness):
    events, arrays, identities = map(harness.listen, (Output.ALERT, Output.ALERTS, Output.IDENTITIES))
    settings = {"node.origin": "live", "search.current_speed_mps": 0.5, "search.current_towards_deg": 90.0}
    simulator = hover(seconds=1, start_s=time.time() - YEAR_S)
    place = simulator.truth(simulator.frame_times_s[0]).people[0].place
    harness.start_node(settings)
    by_hand = harness.call("raise", place=LatLon(**place._asdict())).alert
    fly(harness, rows_of(simulator))
    seen = harness.wait_for(lambda: [event for event in events if not event.manual])[0]
    harness.wait_for(lambda: [each.may_be for each in identities[-1].identities] == [[], [by_hand.id]])

    assert harness.call("someone_else", id=seen.id).success
    harness.wait_for(lambda: identities[-1].identities[1].ruled_out == [by_hand.id])
    assert harness.call("undo", id=seen.id).success
    assert harness.call("select", id=seen.id).success
    assert "has become an alert" in harness.call("dismiss_possible", id=seen.id).message
    assert harness.call("same_person", id=seen.id).alert.state == "joined"
    (sighting,) = harness.call("get_sightings", id=by_hand.id).sightings
    assert (sighting.alert_id, bytes(sighting.chip.data)) == (seen.id, bytes(seen.chip.data))

    harness.stop_node(signal.SIGKILL)
    before, started_s = len(arrays), time.time()
    harness.start_node(settings)
    (alert,) = harness.wait_for(lambda: arrays[before + 1 :])[-1].alerts
    age_s = seconds(alert.header.stamp) - seconds(alert.last_seen)
    assert alert.id == by_hand.id
    assert 0 < age_s < time.time() - started_s + 60
    assert range_bearing(alert.position, place)[0] < 15 + age_s
    (identity,) = identities[-1].identities
    assert (identity.joined, identity.selected, identity.seen_by_camera) == ([seen.id], True, True)
    assert harness.call("undo", id=seen.id).alert.state == "active"
