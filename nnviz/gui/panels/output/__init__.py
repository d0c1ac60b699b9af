"""What the network has learned, shown in the way that suits the task."""
