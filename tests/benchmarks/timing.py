"""How the benchmarks measure, and print their rows of the table in docs/speed.md."""

import os
import re
import time
from pathlib import Path


def best_of(work, repeats=3):
    """The least CPU seconds of a few runs."""
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def cpu_seconds(pids):
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def show(name, value, unit=""):
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"| {name} | {f'{figure} {unit}'.strip()} |", flush=True)


def private_megabytes(pids):
    reports = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(map(int, re.findall(r"Pss_(?:Anon|Shmem):\s+(\d+)", reports))) / 1024
