# A search round the place where a person is predicted to be. With no waypoints, there is nobody to search for.

string PATTERN_EXPANDING_SQUARE="expanding_square"
string PATTERN_SECTOR="sector"

std_msgs/Header header
string alert_id
bool is_test
string pattern

# The camera sweeps this width from this height above the sea.
float64 sweep_width_m
float64 height_m

# The first is the datum.
LatLon[] waypoints
