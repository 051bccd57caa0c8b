# From a camera's node on another machine to the ship's node: what it tracks, where it looks, and its health.
# It is for these two nodes alone, and both must be of the same release. Read mob/contacts and mob/alerts instead.

uint64 session          # New each time that the camera's node starts.
uint64 sequence         # Rises within a session. 0 is a report of health alone, which needs no receipt.
uint64 follows          # The report that must be taken before this one, or 0 if the sender holds no earlier one.
float64 sent_s          # On the sender's steady clock, as are the times in the content.
string content          # JSON.
