"""Training on a user's own frames. data/ needs no torch; nothing that runs on the ship imports the rest."""
