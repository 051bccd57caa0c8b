# All possible contacts, oldest first.

# The stamp is the time for which the positions hold.
std_msgs/Header header
PossibleContact[] contacts
