"""What comes into the window from files, and what leaves it."""
