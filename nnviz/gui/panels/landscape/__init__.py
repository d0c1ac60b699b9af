"""The loss landscape: its contours, its surface, and a line across it."""
