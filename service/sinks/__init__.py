"""Where stored events go next. Each sink reads the log from a cursor of its own."""
