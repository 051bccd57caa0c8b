# Every open alert, oldest first.

std_msgs/Header header
MobAlert[] alerts
