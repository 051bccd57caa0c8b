#!/usr/bin/env bash
# Packs the committed source and every wheel that scripts/setup.sh needs, for a ship with no network.
# Usage: bundle.sh [FILE.tar]. Run it with the ship's kind of processor and version of Python (PYTHON=python3.12).
set -euo pipefail
bundle=$(realpath "${1:-yolo_bev_ros-offline.tar}")
cd "$(dirname "$0")/.."
. scripts/system_packages.sh
python=$(find_python)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

git archive --prefix yolo_bev_ros/ HEAD | tar -x -C "$scratch"
"$python" -m venv "$scratch/venv"
cd "$scratch/yolo_bev_ros"
lists=scripts/requirements
# The project is built from a copy, so that its folder in the bundle stays clean.
cp -r . "$scratch/copy"
"$scratch/venv/bin/pip" wheel -q --use-pep517 -w wheels -c $lists/lock.txt \
  -r $lists/jazzy.txt -r $lists/installer.txt "$scratch/copy"
"$scratch/venv/bin/pip" download -q --no-deps -d wheels --require-hashes -r $lists/vision-msgs.txt
rm wheels/yolo_bev_ros-*.whl
"$python" -c 'import sysconfig; print(sysconfig.get_python_version())' > wheels/python-version
tar -c -f "$bundle" -C "$scratch" yolo_bev_ros
echo "Wrote $bundle. On the ship: tar -x -f $(basename "$bundle") && yolo_bev_ros/scripts/setup.sh"
