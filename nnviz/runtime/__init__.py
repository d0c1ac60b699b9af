"""Work on other threads, arranged so that the window stays fluid."""
