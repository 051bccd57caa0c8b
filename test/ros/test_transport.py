"""The DDS profiles, as this ROS distribution's Fast DDS reads them."""

import psutil


def test_the_loopback_profile_is_accepted_and_listens_nowhere_else(harness):
    harness.start_node()
    assert "XMLPARSER" not in harness.log
    assert {each.laddr.ip for each in psutil.Process(harness.process.pid).net_connections()} == {"127.0.0.1"}
