# Sourced by the other scripts: installs what is missing with apt, or says what to install.

apt_install() (
  exec 9< "${BASH_SOURCE[0]}" && flock 9 # apt refuses a second caller, so they take turns
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing with apt: $*"
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" > /dev/null; }; then
    echo "error: install these and run the command again: $*" >&2
    exit 1
  fi
)

# need COMMAND PACKAGE...
need() {
  command -v "$1" > /dev/null || apt_install "${@:2}"
}

# Prints $PYTHON, or else the newest Python here for which the ROS wheels are built.
find_python() {
  local python
  for python in ${PYTHON:-python$(cat .python-version) python3.13 python3.12 python3.11 python3.10}; do
    "$python" -c '' 2> /dev/null && echo "$python" && return
  done
  echo "error: ${PYTHON:-a Python from 3.10 to $(cat .python-version)} is needed; install it, or name one with PYTHON=..." >&2
  return 1
}
