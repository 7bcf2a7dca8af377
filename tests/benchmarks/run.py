"""All timings, on simulated data: `make benchmark`, or some of them with `ONLY=cameras`."""

import importlib
import os
import sys

from isolation import leave_the_network

GROUPS = ("gait", "faces", "cameras", "api", "capacity")

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    leave_the_network()
    for group in sys.argv[1:] or GROUPS:
        print(f"\n| {group} | |\n|---|---|")
        importlib.import_module(f"benchmarks.{group}").run()
