"""NMEA 0183: the framing of sentences, what is read from them, and what is sent."""
