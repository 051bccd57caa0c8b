#!/usr/bin/env bash
# Checks the two setups that ships have and CI has no time for. Run scripts/setup.sh first.
# Usage: check_compatibility.sh [humble] [kilted]. Each gets an environment of its own under .venv.
set -eo pipefail
cd "$(dirname "$0")/.."
repo=$PWD

# Humble has no wheels, so this checks its Python and its libraries, without the node.
humble() (
  unset PYTHONPATH
  venv=$repo/.venv/humble
  .venv/bin/uv venv -q --allow-existing --no-python-downloads --python "${PYTHON_3_10:-3.10}" "$venv"
  .venv/bin/uv pip install -q --python "$venv" -c scripts/requirements/ubuntu-22.04.txt -r setup.py hypothesis mcap pynmea2 pytest
  "$venv/bin/python" -m pytest -q test/test_imports.py test/replay
)

# The network namespace has only an interface that leads nowhere, which the test must find unused.
kilted() (
  VENV=$repo/.venv/kilted ROS_WHEELS=kilted scripts/setup.sh
  .venv/bin/uv pip install -q --python .venv/kilted hypothesis psutil pytest
  . .venv/kilted/env.sh
  unshare -rn bash -ec 'ip link set lo up; ip link add ship type veth; ip address add 192.0.2.1/24 dev ship
    ip link set ship up; ip link set veth0 up; python -m pytest -q test/ros/test_{transport,outputs}.py'
)

for check in ${*:-humble kilted}; do "$check"; done
