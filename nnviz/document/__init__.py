"""Projects: what they hold, and how they are edited, trained and stored."""
