#!/usr/bin/env bash
# Installs everything that the tests need into .venv, then runs them. Arguments go to pytest.
set -eo pipefail
cd "$(dirname "$0")/.."
. scripts/system_packages.sh

install_tools() {
  local missing=()
  command -v chromium chromium-browser google-chrome > /dev/null || missing+=(chromium)
  command -v ip > /dev/null || missing+=(iproute2)
  command -v strace > /dev/null || missing+=(strace)
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
}

# Real peers for the video link and for Signal K. Without one, its tests are skipped and say so.
install_servers() {
  local servers=.venv/servers
  mkdir -p $servers/bin
  if [ ! -x $servers/bin/mediamtx ] && ! command -v mediamtx > /dev/null; then
    micromamba create -q -y -p "$PWD/.venv/mediamtx" -c conda-forge mediamtx > /dev/null &&
      ln -sf "$PWD/.venv/mediamtx/bin/mediamtx" $servers/bin/ ||
      echo "warning: mediamtx is not installed" >&2
  fi
  if ! cmp -s scripts/signalk-package.json $servers/installed.json; then
    cp scripts/signalk-package.json $servers/package.json
    npm install --prefix $servers --silent --omit=optional --ignore-scripts --no-audit --no-fund &&
      cp $servers/package.json $servers/installed.json ||
      echo "warning: signalk-server is not installed" >&2
  fi
}

# Each of these mostly waits on the network, so they run side by side.
install_tools & tools=$!
install_servers & servers=$!
scripts/setup.sh test,cpu,train
wait $tools
wait $servers

. .venv/env.sh
exec python -m pytest "$@"
