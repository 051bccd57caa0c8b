"""Every topic that the product publishes. All are reliable."""

from enum import Enum

CAMERA_REPORT = "mob/camera_report"
"""Published only by a camera's node on another machine."""


class Output(Enum):
    ALERT = "mob/alert", "yolo_bev_ros/msg/MobAlert", True, 256
    ALERTS = "mob/alerts", "yolo_bev_ros/msg/MobAlertArray", True, 1
    IDENTITIES = "mob/identities", "yolo_bev_ros/msg/AlertIdentityArray", True, 1
    POSSIBLE_CONTACTS = "mob/possible_contacts", "yolo_bev_ros/msg/PossibleContactArray", True, 1
    DETECTIONS = "mob/detections", "vision_msgs/msg/Detection2DArray", False, 10
    CONTACTS = "mob/contacts", "yolo_bev_ros/msg/ContactArray", False, 10
    ANNOTATED = "mob/annotated", "sensor_msgs/msg/Image", False, 1
    ANNOTATED_JPEG = "mob/annotated/compressed", "sensor_msgs/msg/CompressedImage", False, 1
    DATUM = "mob/datum", "sensor_msgs/msg/NavSatFix", True, 1
    SEARCH_PLAN = "mob/search_plan", "yolo_bev_ros/msg/SearchPlan", True, 1
    SEARCH_PATH = "mob/search_path", "nav_msgs/msg/Path", True, 1
    SEARCH_STATUS = "mob/search_status", "yolo_bev_ros/msg/SearchStatus", True, 1
    PROBABILITY = "mob/probability", "nav_msgs/msg/OccupancyGrid", True, 1
    GUIDANCE = "mob/guidance", "yolo_bev_ros/msg/Guidance", False, 32
    SHIP_GOAL = "mob/ship_goal", "geometry_msgs/msg/PoseStamped", False, 1
    MARKERS = "mob/markers", "visualization_msgs/msg/MarkerArray", False, 1
    DIAGNOSTICS = "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", False, 10
    TF = "/tf", "tf2_msgs/msg/TFMessage", False, 10
    TF_STATIC = "/tf_static", "tf2_msgs/msg/TFMessage", True, 1

    def __init__(self, topic: str, type_name: str, latched: bool, depth: int) -> None:
        self.topic, self.type_name, self.latched, self.depth = topic, type_name, latched, depth
