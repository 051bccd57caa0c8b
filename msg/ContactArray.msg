# Everything tracked after one image, in view or not.

# The image's header.
std_msgs/Header header
# True in a replay or a simulation.
bool is_test
Contact[] contacts
