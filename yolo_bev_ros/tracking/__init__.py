"""Sightings become contacts, and contacts become alerts."""
