"""Asking a running service how it is."""

import socket
from contextlib import suppress
from pathlib import Path

import zmq

from thermogait.service import wire
from thermogait.service.site import ACCEPTED, SETTINGS

PATIENCE = 250  # milliseconds


def ask() -> wire.Status | None:
    """Of the site that has been entered. None if the service is not running."""
    if _listening(wire.STATUS):
        with zmq.Context() as context, context.socket(zmq.REQ) as console:
            console.linger = 0
            console.connect(wire.STATUS)
            console.send(b"")
            if console.poll(PATIENCE):
                return wire.Status.model_validate_json(console.recv())
        return wire.Status(ready=False)
    return wire.Status(ready=False) if _listening(wire.SUPERVISOR_PULSE) else None


def _listening(address: str) -> bool:
    """ZeroMQ would wait for a listener to appear; a plain socket is refused at once."""
    with (
        socket.socket(socket.AF_UNIX) as probe,
        suppress(FileNotFoundError, ConnectionRefusedError),
    ):
        probe.setblocking(False)
        with suppress(BlockingIOError):
            probe.connect(address.removeprefix("ipc://"))
        return True
    return False


def is_older_than_settings() -> bool:
    """Whether the entered site's settings have changed since the service last took them."""
    accepted = Path(ACCEPTED)
    return accepted.exists() and accepted.read_bytes() != Path(SETTINGS).read_bytes()
