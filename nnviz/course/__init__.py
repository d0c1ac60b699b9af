"""The lessons: what each step sets up and looks for. Their words are in `resources/lessons`."""
