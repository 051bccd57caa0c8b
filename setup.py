"""For pip. Colcon builds with CMakeLists.txt and never reads this file."""

from setuptools import find_packages, setup

setup(
    name="yolo_bev_ros",
    version="0.1.0",
    description="Man-overboard perception: finds people in the water from a drone and raises positioned alerts",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["yolo_bev_ros", "yolo_bev_ros.*"]),
    include_package_data=True,
    install_requires=[
        "aiohttp>=3.9",
        "av>=14.2",
        "backports.zstd; python_version < '3.14'",
        "gpxpy>=1.6",
        "jinja2>=3.0",
        "lz4",
        "numpy>=1.21",
        "opencv-python-headless>=4.8",
        "openvino>=2025.0",
        "pillow>=9.0",
        "pydantic>=2.7",
        "pyproj>=3.3",
        "pyserial>=3.5",
        "python-dateutil>=2.8",
        "pyyaml>=5.4",
        "rich>=13",
        "rosbags>=0.11",
        "scipy>=1.8",
        "typer>=0.15",
        "yarl",
    ],
    extras_require={
        # The two ONNX Runtime packages overwrite each other's files, so neither is in the base.
        "cpu": ["onnxruntime>=1.18"],
        "gpu": ["onnxruntime-gpu>=1.18"],
        "train": ["nncf>=2.14", "onnx>=1.16", "safetensors>=0.4", "torch>=2.5"],
        "test": [
            "hypothesis",
            "import-linter",
            "mcap",
            "mypy",
            "playwright",
            "pycocotools",
            "pynmea2",
            "pytest",
            "ruff",
            "types-PyYAML",
        ],
    },
    entry_points={"console_scripts": ["yolo-bev = yolo_bev_ros.cli:main"]},
)
