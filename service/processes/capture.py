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
    feeds = {name: Feed(process, publisher, name, link) for name, link in streams.items()}
    for _ in process.loop():
        with suppress(queue.Empty):
            outbox.put(publisher.reports.get(timeout=TICK / 1000))
        outbox.exchange()
        for feed in feeds.values():
            feed.tend()
        if process.reload():
            _follow_settings(process, publisher, feeds)
    publisher.close()
    for feed in feeds.values():
        feed.stop()
    while not publisher.reports.empty():
        outbox.put(publisher.reports.get())
    outbox.flush(1)


def _follow_settings(process: Process, publisher: Publisher, feeds: dict[str, Feed]) -> None:
    """A camera is opened again only if that would now give other frames."""
    streams = streams_of(process.cameras)
    for name, feed in list(feeds.items()):
        old, new = feed.camera, streams.get(name)
        if new is None or (old.source, old.loop, old.hints()) != (
            new.source,
            new.loop,
            new.hints(),
        ):
            feeds.pop(name).remove("its settings were changed")
    for name in streams.keys() - feeds.keys():
        feeds[name] = Feed(process, publisher, name, streams[name])
