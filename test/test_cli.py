import subprocess
import sys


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
