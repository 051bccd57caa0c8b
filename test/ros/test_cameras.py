"""Named cameras on the real node, one of them in a node of its own."""

import time

from ros.flying import ERROR, OK, wait_for_check
from ros.ship_cameras import SIZE_PX, SMALL_THERMAL, mono16

from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.sources.simulator.thermal import ThermalSea


def test_each_camera_alerts_on_the_one_list_and_one_that_fails_harms_no_other():
    sea, image = ThermalSea(0, *SIZE_PX, whitecaps=0), "sensor_msgs/msg/Image"
    with Harness() as ship, Harness("/far", int(ship.environment["ROS_DOMAIN_ID"])) as far:
        far.start_node(SMALL_THERMAL | {"link.to_ship": True})
        cameras = {"cameras.far.link.remote": True, "cameras.near.camera.delay_s": 0, "cameras.bad.camera.delay_s": 0}
        ship.start_node(SMALL_THERMAL | cameras)
        raised = ship.listen(Output.ALERTS)
        ship.connect({f"{name}/camera/image": image for name in ("near", "far", "bad")})

        def shown_until_both_alert():
            for name in ("near", "far", "bad"):
                message = mono16(sea.picture(time.time() % 1000, [(200, 100, 8)]), time.time())
                message.height += name == "bad"
                ship.publish(f"{name}/camera/image", message)
            time.sleep(0.1)
            return raised and len(raised[-1].alerts) >= 2 and raised[-1].alerts

        alerts = ship.wait_for(shown_until_both_alert)
        seen_by = {each.camera_id for alert in alerts for each in ship.call("get_sightings", id=alert.id).sightings}
        assert seen_by == {"near", "far"}
        wait_for_check(ship, "bad: camera", ERROR, "no frames yet")
        wait_for_check(ship, "far: link", OK)
        far.stop_node()
        wait_for_check(ship, "far: link", ERROR, "cut for")
