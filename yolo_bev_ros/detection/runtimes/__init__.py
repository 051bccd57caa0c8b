"""The libraries that run the networks, and the choice between them."""
