"""Reads each camera in a thread of its own, and publishes its frames."""

import queue
from contextlib import suppress

from thermogait.service.processes.feed import Feed
from thermogait.service.processes.outbox import Outbox
from thermogait.service.processes.process import TICK, Process
from thermogait.service.processes.publisher import Publisher
from thermogait.service.settings.cameras import streams_of


def serve(process: Process) -> None:
    outbox, publisher = Outbox(process), Publisher(process)
    streams = streams_of(process.cameras)
    process.camera_faults.update(dict.fromkeys(streams, "it is being opened"))
    # No camera opens before its tracker listens, so that a replay loses no frame.
    while not publisher.has_tracker(TICK):
        process.beat()
        if process.stopping:
            return
    feeds = [Feed(process, publisher, name, link) for name, link in streams.items()]
    for _ in process.loop():
        with suppress(queue.Empty):
            outbox.put(publisher.reports.get(timeout=TICK / 1000))
        outbox.exchange()
        for feed in feeds:
            feed.tend()
    publisher.close()
    for feed in feeds:
        feed.stop()
    while not publisher.reports.empty():
        outbox.put(publisher.reports.get())
    outbox.flush(1)
