# One drone's part of the search.

# The drone's camera; empty for the first.
string camera_id
# "best_route", which starts where the drone is or will launch, or a pattern of SearchPlan.
string pattern
LatLon[] waypoints
float64 sweep_width_m
# Above the sea.
float64 height_m
float64 speed_mps
float64 length_m
float64 duration_s
# That this route finds a missing person whom no earlier route in the list finds, from 0 to 1. NaN if nobody is missing.
float64 success_chance
