"""Byte links to the ship's equipment: UDP, TCP and serial, on an event loop of their own."""
