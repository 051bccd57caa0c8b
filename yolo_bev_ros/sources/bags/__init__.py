"""Reads ROS 2 and ROS 1 bags, whole or cut short, without ROS and without touching them."""

from yolo_bev_ros.sources.bags.bag import Bag, open_bag
from yolo_bev_ros.sources.bags.files import is_bag
from yolo_bev_ros.sources.bags.records import BagRecords
from yolo_bev_ros.sources.bags.storage import BagTopic, RawMessage

__all__ = ["Bag", "BagRecords", "BagTopic", "RawMessage", "is_bag", "open_bag"]
