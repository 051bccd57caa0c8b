#!/usr/bin/env bash
# Writes the lock file: one version of every package, for each Python that the ROS wheels have.
# Run it after changing setup.py. With --upgrade it moves every package to its latest release.
set -euo pipefail
cd "$(dirname "$0")/.."
.venv/bin/uv pip compile --quiet --universal --python-version 3.10 --no-annotate --custom-compile-command scripts/lock.sh \
  setup.py --extra cpu --extra test --extra train scripts/requirements/{jazzy,installer}.txt \
  --excludes scripts/requirements/unused.txt --output-file scripts/requirements/lock.txt "$@"
