"""What the service counts. Processes send their counts to the console, which exposes the sum."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from thermogait.service.processes import ROLES
from thermogait.service.store.events import DECISIONS
from thermogait.service.wire import Status

Counts = Mapping[tuple[str, ...], float]
"""By a metric's name followed by the values of its labels."""

PREFIX = "thermogait_"
COUNTERS = {
    "frames_captured": ("Frames read from the camera", ("camera",)),
    "frames_processed": ("Frames that the tracker looked at", ("camera",)),
    "frames_dropped": (
        "Frames that came broken, or that we were too slow for",
        ("camera", "reason"),
    ),
    "camera_tampered": ("Times that the camera was turned or covered", ("camera",)),
    "decisions": ("Tracks decided", ("camera", "decision")),
    "process_restarts": ("Processes that the supervisor replaced", ("role",)),
    "reports_lost": ("Reports given up while the matcher was away for very long", ()),
    "store_errors": ("Times that the database could not be used", ()),
    "sink_failures": ("Tries at a sink that failed", ("sink",)),
    "bad_messages": ("Messages between processes that made no sense", ()),
    "settings_refused": ("Times that a changed site.toml was not applied", ()),
    "twin_tracks": ("Tracks that another copy of an edge had reported already", ()),
    "sign_in_failures": ("Wrong passwords", ()),
}
GAUGES = {
    "sink_backlog": ("Events that a sink has yet to take", ("sink",)),
    "enrolments_expiring": ("Enrolments that end within two weeks", ()),
    "disk_free_bytes": ("Free space for the site", ()),
}
DROP_REASONS = ("idle", "late", "queue_full", "incomplete")
LATENCY_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, math.inf)


def observe_latency(counts: defaultdict[tuple[str, ...], float], seconds: float) -> None:
    counts["latency_sum",] += max(seconds, 0)
    for bound in LATENCY_BOUNDS:
        counts["latency_bucket", floatToGoString(bound)] += seconds <= bound


def families(counts: Counts, status: Status) -> Iterator[Metric]:
    counts = dict.fromkeys(_expected(status), 0.0) | dict(counts)
    for family, table in ((CounterMetricFamily, COUNTERS), (GaugeMetricFamily, GAUGES)):
        for name, (text, labels) in table.items():
            metric = family(PREFIX + name, text, labels=labels)
            for key, value in counts.items():
                if key[0] == name:
                    metric.add_metric(key[1:], value)
            yield metric

    up = GaugeMetricFamily(f"{PREFIX}camera_up", "Whether frames are coming", labels=("camera",))
    for camera in status.cameras:
        up.add_metric((camera.name,), camera.up)
    yield up
    yield GaugeMetricFamily(f"{PREFIX}ready", "Whether every process is at work", status.ready)
    bounds = map(floatToGoString, LATENCY_BOUNDS)
    yield HistogramMetricFamily(
        f"{PREFIX}decision_latency_seconds",
        "From the newest frame that a decision used until it was stored",
        buckets=[(bound, counts.get(("latency_bucket", bound), 0)) for bound in bounds],
        sum_value=counts.get(("latency_sum",), 0),
    )


def _expected(status: Status) -> Iterator[tuple[str, ...]]:
    """Series that start at zero, since Prometheus misses the first rise of one that does not."""
    yield from ((name,) for name, (_, labels) in COUNTERS.items() if not labels)
    yield from (("process_restarts", role) for role in ROLES)
    for camera in status.cameras:
        yield from (
            (name, camera.name)
            for name in ("frames_captured", "frames_processed", "camera_tampered")
        )
        yield from (("frames_dropped", camera.name, why) for why in DROP_REASONS)
        yield from (("decisions", camera.name, decision) for decision in DECISIONS)
