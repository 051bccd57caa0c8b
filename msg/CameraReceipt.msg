# From the ship's node to a camera's node. The camera sends each CameraReport again until a receipt covers it.

uint64 session
uint64 sequence         # The last report that was taken.
