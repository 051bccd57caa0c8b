"""Every link to the ship's equipment, in and out: NMEA 0183, Signal K, Cursor on Target and a webhook."""
