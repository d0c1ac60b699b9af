"""The drawing of a network: where its parts stand, and the ways between them."""
