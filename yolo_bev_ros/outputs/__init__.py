"""Where alerts and tracks go: the incident log, files, pictures and the ship's systems."""
