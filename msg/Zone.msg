# An area in which people raise no alert, such as a beach.

string name
LatLon[] corners
