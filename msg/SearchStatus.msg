# How the search stands.

std_msgs/Header header
# The missing people who are searched for together.
string[] alert_ids
bool is_test
# That a missing person would have been found by now, from 0 to 1. NaN if nobody is missing.
float64 found_chance
SearchRoute[] routes
