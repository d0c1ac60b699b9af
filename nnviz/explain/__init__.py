"""What the window says and draws about a network, worked out without Qt."""
