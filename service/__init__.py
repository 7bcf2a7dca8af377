"""Processes, messages, the store, settings, metrics and the command line."""
