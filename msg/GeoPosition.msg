# An estimated position on the sea, in WGS 84 degrees.

# If false, every number below is NaN.
bool known

float64 latitude_deg
float64 longitude_deg

# Square metres, row-major: east-east, east-north, north-east, north-north.
float64[4] covariance

# The same covariance as the ellipse that holds 95%. The major axis's bearing is true, 0 to 180.
float64 ellipse_semi_major_m
float64 ellipse_semi_minor_m
float64 ellipse_bearing_deg
