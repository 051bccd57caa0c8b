"""The library imports on every supported Python, and its dependencies are locked."""

import ast
import importlib
import pkgutil
import re
from pathlib import Path

import yolo_bev_ros

ROOT = Path(__file__).parents[1]
NEED_MORE = re.compile(r"yolo_bev_ros\.(ros|msg|srv|model|training)\b|.*(__main__|gpu_graphs)")


def test_every_module_of_the_plain_install_imports():
    modules = pkgutil.walk_packages([str(ROOT / "yolo_bev_ros")], "yolo_bev_ros.", onerror=lambda name: None)
    imported = [importlib.import_module(module.name) for module in modules if not NEED_MORE.match(module.name)]
    assert yolo_bev_ros.watch in imported


def test_the_lock_file_has_every_dependency():
    call = next(node for node in ast.walk(ast.parse((ROOT / "setup.py").read_text())) if isinstance(node, ast.Call))
    given = {each.arg: each.value for each in call.keywords}
    extras = ast.literal_eval(given["extras_require"])
    wanted = ast.literal_eval(given["install_requires"]) + extras["cpu"] + extras["test"] + extras["train"]
    names = {re.sub(r"[._]", "-", re.match(r"[\w.-]+", line)[0].lower()) for line in wanted}
    locked = {line.partition("==")[0] for line in (ROOT / "scripts/requirements/lock.txt").read_text().splitlines()}
    assert names - locked == set(), "run scripts/lock.sh"
