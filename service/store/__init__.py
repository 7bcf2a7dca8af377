"""A site's SQLite database: its people and its log of events."""
