"""The service's processes. Each role is a module here, with a `serve(process)` loop."""

from typing import NamedTuple


class Role(NamedTuple):
    job: str
    sharded: bool  # whether cameras are shared out among several of them
    grace: float  # seconds to finish its work when told to stop


# In the order in which data flows, which is also the order of stopping.
ROLES = {
    "capture": Role("Read the cameras and publish their frames", sharded=True, grace=1.5),
    "tracker": Role("Turn frames into tracks and gait periods", sharded=True, grace=4),
    "matcher": Role("Decide each track, then store and publish it", sharded=False, grace=2),
    "console": Role(
        "Serve the console, API and metrics, and send alerts", sharded=False, grace=1.5
    ),
}
