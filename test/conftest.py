from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how often test/faults/test_kill.py kills the node")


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
