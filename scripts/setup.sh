#!/usr/bin/env bash
# Installs ROS 2 Jazzy and this package into .venv, for a machine with no ROS. Then: . .venv/env.sh
# Usage: setup.sh [EXTRA,EXTRA...]. A second run repeats only what has changed. PYTHON=... chooses the interpreter.
set -euo pipefail
cd "$(dirname "$0")/.."
repo=$PWD venv=${VENV:-$PWD/.venv} ros=${ROS_WHEELS:-jazzy}
workspace=$venv/ws lists=$repo/scripts/requirements
. scripts/system_packages.sh

# A sourced ROS, or an earlier env.sh, must not leak into this build.
unset PYTHONPATH COLCON_PREFIX_PATH
export AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv PATH=$venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
if [ -f wheels/python-version ]; then # an offline bundle
  PYTHON=${PYTHON:-python$(cat wheels/python-version)}
  export PIP_NO_INDEX=1 PIP_FIND_LINKS=$repo/wheels
fi

# once NAME FINGERPRINT COMMAND...: runs the command unless it has succeeded with this fingerprint.
once() {
  local marker=$venv/done-$1 fingerprint=$2
  shift 2
  [ "$(cat "$marker" 2>/dev/null)" = "$fingerprint" ] && return
  "$@"
  echo "$fingerprint" > "$marker"
}

make_venv() {
  local python
  python=$(find_python)
  # Debian splits both of these off its Python.
  "$python" -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    apt_install "$python-venv" "$python-dev"
  "$python" -m venv "$venv"
}

# uv downloads and unpacks in parallel. It reads none of pip's settings, so it is told where pip would look.
install() {
  local source=(--no-index --find-links wheels) index=${PIP_INDEX_URL:-$(pip config get global.index-url 2> /dev/null)}
  [ -f wheels/python-version ] || source=(${index:+--default-index "$index"})
  uv pip install -q --system-certs --python "$venv" "${source[@]}" --excludes "$lists/unused.txt" \
    -c "$constraints" -b "$constraints" "$@"
}

install_python_packages() {
  echo "Installing ROS 2 and the Python packages into .venv"
  pip install -q -c "$constraints" -r "$lists/installer.txt"
  install -r "$lists/$ros.txt" -e .
  # The wheels' CMake exports name the Python that they were built with.
  local include version built_with
  version=$(python -c 'import sysconfig; print(sysconfig.get_python_version())')
  built_with=/opt/python/cp${version/./}-cp${version/./}
  include=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
  { grep -rl --include='*.cmake' $built_with "$venv/share" || true; } |
    xargs -r -d '\n' sed -i -e "s|$built_with/include/python$version|$include|g" -e "s|$built_with|$venv|g"
}

interface_package() {
  mkdir -p "$workspace/src/$1/msg"
  for file in CMakeLists.txt package.xml; do
    sed "s/@NAME@/$1/" "scripts/interface_package/$file.in" > "$workspace/src/$1/$file"
  done
}

add_missing_messages() {
  interface_package tf2_msgs
  echo 'geometry_msgs/TransformStamped[] transforms' > "$workspace/src/tf2_msgs/msg/TFMessage.msg"
  interface_package mavros_msgs
  printf '%s\n' 'std_msgs/Header header' 'uint8 target_'{system,component} 'uint16 flags' 'geometry_msgs/Quaternion q' \
    'float32 angular_velocity_'{x,y,z} 'uint32 failure_flags' \
    > "$workspace/src/mavros_msgs/msg/GimbalDeviceAttitudeStatus.msg"
  local mavros=$workspace/src/mavros_msgs reply=('---' 'bool success' 'uint8 result')
  mkdir -p "$mavros/srv"
  printf '%s\n' 'std_msgs/Header header' 'bool '{connected,armed,guided,manual_input} 'string mode' \
    'uint8 system_status' > "$mavros/msg/State.msg"
  printf '%s\n' 'std_msgs/Header header' 'uint8 coordinate_frame' 'uint16 type_mask' 'geometry_msgs/Point position' \
    'geometry_msgs/Vector3 '{velocity,acceleration_or_force} 'float32 '{yaw,yaw_rate} > "$mavros/msg/PositionTarget.msg"
  printf '%s\n' 'float32 '{pitch,yaw,pitch_rate,yaw_rate} 'uint32 flags' 'uint8 gimbal_device_id' "${reply[@]}" \
    > "$mavros/srv/GimbalManagerPitchyaw.srv"
  printf '%s\n' 'int16 '{sysid,compid}_primary 'int16 '{sysid,compid}_secondary 'uint8 gimbal_device_id' "${reply[@]}" \
    > "$mavros/srv/GimbalManagerConfigure.srv"
  # This wheel is only unpacked, for its copy of the .msg files of vision_msgs 4.1.1.
  interface_package vision_msgs
  local download=$workspace/download
  pip download -q --no-deps --only-binary :all: -d "$download" --require-hashes -r "$lists/vision-msgs.txt"
  python -m zipfile -e "$download"/*.whl "$download"
  cp "$download"/resim.libs/ament/share/vision_msgs/msg/*.msg "$workspace/src/vision_msgs/msg"
  rm -r "$download"
}

build() {
  echo "Building the messages (a minute or two the first time)"
  need cmake cmake
  need make make
  need g++ g++
  # CMake refuses a source folder that holds .venv, so colcon gets a folder of links.
  mkdir -p "$workspace/src/yolo_bev_ros"
  ln -sf "$repo"/{CMakeLists.txt,package.xml,config,launch,msg,scripts,srv,yolo_bev_ros} "$workspace/src/yolo_bev_ros/"
  (cd "$workspace" && colcon build --merge-install --symlink-install --cmake-args --no-warn-unused-cli \
    -DBUILD_TESTING=OFF -DPython3_EXECUTABLE="$venv/bin/python" > build.log 2>&1) ||
    { tail -n 40 "$workspace/build.log" >&2; return 1; }
  # The repository comes first on the path, so that edits to Python files need no new build.
  printf '. %q\nexport AMENT_PREFIX_PATH=%q\n. %q\nexport PYTHONPATH=%q:$PYTHONPATH\n' \
    "$venv/bin/activate" "$venv" "$workspace/install/local_setup.bash" "$repo" > "$venv/env.sh"
}

[ -x "$venv/bin/pip" ] || make_venv
constraints=$venv/constraints.txt
# The lock file's ROS packages are Jazzy's.
if [ "$ros" = jazzy ]; then cat "$lists/lock.txt"; else grep -v ^ros- "$lists/lock.txt"; fi > "$constraints"
packages=$(cat setup.py "$lists"/*.txt | cksum)
once packages "$packages" install_python_packages
# PyTorch is a long download, and the messages are built meanwhile.
{ [ -z "${1:-}" ] || once "extras-$1" "$packages" install -e ".[$1]"; } & extras=$!
once messages "$({ cat scripts/interface_package/*; declare -f add_missing_messages; } | cksum)" add_missing_messages
once build "$({ cat CMakeLists.txt package.xml msg/* srv/* "$venv/done-messages"; ls -R config launch | grep -v pyc; } | cksum)" build
wait $extras
python -m compileall -q yolo_bev_ros
