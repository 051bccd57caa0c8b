import subprocess
import sys
from pathlib import Path


def test_help_and_detect_do_not_load_the_slow_libraries_that_they_do_not_need():
    program = """
import sys
from yolo_bev_ros.cli import build_app
build_app()
print(*{"numpy", "cv2"} & set(sys.modules))
import yolo_bev_ros.batch.job
print(*{"av", "scipy", "rosbags", "pyproj", "aiohttp", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n\n"


def test_the_version_is_that_of_both_packages():
    said = subprocess.check_output([sys.executable, "-m", "yolo_bev_ros.cli", "--version"], text=True)
    version, root = said.split()[1], Path(__file__).parents[1]
    assert f'version="{version}"' in (root / "setup.py").read_text()
    assert f"<version>{version}</version>" in (root / "package.xml").read_text()
