# One person in the water. It stays open until somebody closes it. Unknown numbers are NaN.

string STATE_ACTIVE="active"
string STATE_ACKNOWLEDGED="acknowledged"
string STATE_RESCUED="rescued"
string STATE_FALSE_ALARM="false_alarm"

string EVENT_RAISED="raised"
string EVENT_ACKNOWLEDGED="acknowledged"
string EVENT_CLOSED="closed"
string EVENT_REOPENED="reopened"
string EVENT_RESIGHTED="resighted"
string EVENT_RESTORED="restored"
string EVENT_UPDATED="updated"

string ORIGIN_LIVE="live"
string ORIGIN_DRILL="drill"
string ORIGIN_REPLAY="replay"
string ORIGIN_SIMULATION="simulation"

# The stamp is the time for which the position holds.
std_msgs/Header header

# The same in every message about this person, across restarts too.
string id
string state
# Why this message was sent. "restored" means that the alert was open before the node started.
string event
string origin
# True for every origin but live.
bool is_test
# Raised by an operator, not by the camera.
bool manual

builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
bool in_view
# 0 to 1.
float64 confidence

# Predicted by drift while the person is out of view.
GeoPosition position
float64 drift_east_mps
float64 drift_north_mps

# From the ship; the bearing is true.
float64 range_m
float64 bearing_deg
# True bearing from the drone: all that is known of someone near the horizon.
float64 camera_bearing_deg

# A magnified JPEG of the person. Its data is empty if there is no picture.
sensor_msgs/CompressedImage chip
