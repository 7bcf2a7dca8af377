"""Cameras and files in, timestamped frames out."""
