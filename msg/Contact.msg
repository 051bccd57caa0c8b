# Something tracked on the sea. Unknown numbers are NaN.

string STATE_TENTATIVE="tentative"
string STATE_ALERTED="alerted"
# Its alert was closed.
string STATE_MUTED="muted"
# It would alert, but for suppressed_because.
string STATE_SUPPRESSED="suppressed"
# Not a person.
string STATE_OBJECT="object"

# Equal to the id of its vision_msgs/Detection2D.
string id
string class_name
string state
string suppressed_because
# Empty if it has raised no alert.
string alert_id

builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
# Whether it was detected in this image.
bool in_view
# 0 to 1.
float64 confidence

GeoPosition position
# True bearing from the drone.
float64 camera_bearing_deg
