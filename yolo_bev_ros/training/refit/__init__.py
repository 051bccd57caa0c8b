"""Fits the verifier to a user's own sea, from footage with nobody in the water. It needs no labels, and no torch."""
