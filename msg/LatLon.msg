# A place, in WGS 84 degrees.

float64 latitude_deg
float64 longitude_deg
