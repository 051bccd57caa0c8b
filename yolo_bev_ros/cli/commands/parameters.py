"""yolo-bev parameters"""

from yolo_bev_ros.settings.reference import reference_page


def parameters() -> None:
    """List every setting, with its default, its range and its meaning."""
    print(reference_page(), end="")
