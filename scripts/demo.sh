#!/usr/bin/env bash
# Installs everything into .venv, then flies the simulator through the real node. Arguments go to `yolo-bev demo`.
set -eo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
"$repo/scripts/setup.sh"
. "$repo/.venv/env.sh"
exec yolo-bev demo "$@"
