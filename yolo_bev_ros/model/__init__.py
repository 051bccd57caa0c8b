"""The networks in torch, and their export to a model file. Nothing that runs on the ship imports this."""
