# One picture of an alert's person.

# The alert under which it was taken, which may since have been joined to another.
string alert_id
string camera_id
GeoPosition position
# A magnified JPEG. Its stamp is the time of the sighting.
sensor_msgs/CompressedImage chip
