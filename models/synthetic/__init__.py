"""Simulated people and thermal scenes, for training, tests and the demo."""
