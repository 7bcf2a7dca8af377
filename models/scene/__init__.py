"""From pixels to people on the ground: foreground, bodies, tracks and trajectories."""
