"""One camera: whether its picture is usable, its tracks and their evidence. It knows nothing of alerts."""
