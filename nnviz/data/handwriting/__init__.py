"""Digits as pen strokes: drawn, read from a file or generated."""
