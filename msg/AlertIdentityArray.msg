# One for each open alert, oldest first.

std_msgs/Header header
AlertIdentity[] identities
