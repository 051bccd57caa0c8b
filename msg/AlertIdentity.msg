# Who an open alert is, beside the others. It completes the MobAlert with the same id.

string id
# The open alerts whose missing person this may be, the likeliest first. The operator has yet to answer.
string[] may_be
# Those of which the operator has answered "Someone else".
string[] ruled_out
# The alerts that the operator has joined to this one, as being the same person.
string[] joined
# True for the one alert that mob/datum and the search plan are for.
bool selected
# False if no camera has seen the person. The alert's last_seen is then the time of the fall.
bool seen_by_camera
# Of the latest sighting. It is empty for a watch with one camera.
string camera_id
# What the officer should know of the position or the evidence.
string note
