#!/usr/bin/env bash
# Installs everything that the tests need into .venv, then runs them. Arguments go to pytest.
set -eo pipefail
cd "$(dirname "$0")/.."
. scripts/system_packages.sh
scripts/setup.sh test,cpu,train torch==2.13.0
. .venv/env.sh
command -v chromium chromium-browser google-chrome > /dev/null || apt_install chromium
need ip iproute2
need strace strace

# Real peers for the video link and for Signal K. Without one, its tests are skipped and say so.
servers=.venv/servers
if [ ! -x $servers/bin/mediamtx ] && ! command -v mediamtx > /dev/null; then
  micromamba create -q -y -p "$PWD/.venv/mediamtx" -c conda-forge mediamtx > /dev/null &&
    mkdir -p $servers/bin && ln -sf "$PWD/.venv/mediamtx/bin/mediamtx" $servers/bin/ ||
    echo "warning: mediamtx is not installed" >&2
fi
if [ ! -e $servers/node_modules/.bin/signalk-server ]; then
  npm install --prefix $servers --silent --omit=optional --ignore-scripts --no-audit --no-fund signalk-server@2.23.0 ||
    echo "warning: signalk-server is not installed" >&2
fi

exec python -m pytest "$@"
