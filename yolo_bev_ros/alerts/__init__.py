"""The ship's one register of people to recover: who is who, the operator's say, and the incident log."""
