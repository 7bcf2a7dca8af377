"""Measuring accuracy, on a user's recordings and on simulated people."""
