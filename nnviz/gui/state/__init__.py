"""What the window holds and does, apart from how that looks."""
