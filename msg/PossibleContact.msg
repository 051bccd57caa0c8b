# Something that may be a person, with too little evidence to sound. It stays until someone dismisses or raises it.

# If it is raised, its alert has the same id.
string id
bool is_test
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
bool in_view
# 0 to 1.
float64 confidence
# Predicted by drift while it is out of view.
GeoPosition position
# True bearing from the drone; NaN if unknown.
float64 camera_bearing_deg
string camera_id
string note
# A magnified JPEG.
sensor_msgs/CompressedImage chip
