"""Man-overboard perception: finds people in the water from a drone and raises positioned alerts."""

import pkgutil

__version__ = "0.2.0"

# The generated yolo_bev_ros.msg and .srv live in colcon's install folder, not beside this file.
__path__ = pkgutil.extend_path(__path__, __name__)
