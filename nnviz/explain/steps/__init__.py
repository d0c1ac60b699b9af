"""One update, taken apart into stages."""
