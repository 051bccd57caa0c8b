# What one drone should do now. It is advice: only the follower node, if it was started, acts on it.

# Stay where you are. `reason` says why.
string MODE_HOLD="hold"
string MODE_SEARCH="search"
# Go and look closer at the possible contact alert_id.
string MODE_INSPECT="inspect"
# Stay over the person of alert_id.
string MODE_STAY="stay"

std_msgs/Header header
# The drone's camera; empty for the first.
string camera_id
string mode
string reason
string alert_id
bool is_test

# Where to be, at the time of the stamp. In a hold, every number from here to camera_pitch_deg is NaN.
LatLon target
# How the target moves: along the route in a search, and otherwise with the drift.
float64 east_mps
float64 north_mps
# The most to fly at, over the ground.
float64 speed_mps
float64 height_above_sea_m
# The same height, less the deck's if that is known.
float64 height_above_launch_m

# Where to point the camera: clockwise from true north, and -90 for straight down.
float64 camera_yaw_deg
float64 camera_pitch_deg

# NaN if the ship has no fresh fix.
LatLon ship
