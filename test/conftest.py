import re
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SLOW = (
    *("batch/", "console/", "faults/", "model/", "replay/", "ros/", "simulator/", "training/"),
    *("detection/", "evaluation/test_evaluate_command", "evaluation/test_weather", "alerts/test_stories"),
    *("bags/", "search/", "messages/test_autopilots", "evaluation/test_ship_metrics", "tracking/test_evidence"),
    *("ship/test_signalk", "ship/test_delivery", "video/test_link", "video/test_whole_flight"),
    *("alerts/test_incident_log", "alerts/test_time_and_position", "calibration/test_trims", "video/test_files"),
    *("evaluation/test_box_metrics", "tracking/test_tracking", "watch/test_thermal"),
)
"""What starts a node, a browser, a server or a model, flies long scenes, or waits on real time."""
OPTIONAL = re.compile(r"this machine|GPU|foreign|rmem_max|user namespaces")
"""Reasons for skipping that no install can remove: the hardware, the kernel, and pictures that are fetched apart."""


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how often test/faults/test_kill.py kills the node")
    parser.addoption("--complete", action="store_true", help="fail a test that would be skipped for a missing part")


def pytest_ignore_collect(collection_path, config):
    """The quick run need not even import the slow files, some of which load PyTorch."""
    name = collection_path.as_posix().removeprefix(f"{Path(__file__).parent.as_posix()}/")
    return (config.getoption("markexpr") == "not slow" and f"{name}/".startswith(SLOW)) or None


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("test/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_incomplete((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_incomplete((yield), collector.config)


def _failed_if_incomplete(report, config):
    if report.skipped and config.getoption("complete") and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not OPTIONAL.search(reason):
            report.outcome, report.longrepr = "failed", f"with --complete, this may not be skipped: {reason}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of real frames and format samples, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real samples in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    """No test may touch the real incident log."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
