"""Drift, where the missing may be, what has been searched, and where to fly next.

Level vectors are complex numbers here, east + i north.
"""
