"""The console's page and the HTTP API under it."""
