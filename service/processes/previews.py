"""Pictures with their tracks, from trackers to the console, only while someone watches."""

import time

import numpy as np
import zmq

from thermogait.models.arrays import Pixels
from thermogait.models.tracker import Tracker
from thermogait.service import pictures, wire
from thermogait.service.processes.process import Process

INTERVAL = 0.12  # seconds between one camera's previews
MOST_ROWS = 480


class Previewer:
    def __init__(self, process: Process) -> None:
        self._socket = process.socket(zmq.XPUB, sndhwm=32, linger=0)
        process.links.reach(self._socket, wire.PREVIEWS)
        self.watched: dict[str, tuple[pictures.Contrast, float]] = {}  # and when the next is due

    def listen(self) -> None:
        while self._socket.poll(0):
            request = self._socket.recv()
            camera = request[1:-1].decode(errors="replace")
            if request.startswith(b"\x01"):
                self.watched[camera] = pictures.Contrast(), 0.0
            else:
                self.watched.pop(camera, None)

    def show(self, camera: str, frame: Pixels, tracker: Tracker) -> None:
        contrast, due = self.watched[camera]
        if time.monotonic() < due:
            return
        self.watched[camera] = contrast, time.monotonic() + INTERVAL
        tracks, size = [], np.tile(frame.shape[::-1], 2)
        for track, passage in tracker.passages.items():
            if passage.is_person and not track.unseen:
                seen = track.latest
                outline = np.array([[seen.centre], [seen.top], [seen.bottom]])
                place = (
                    None if seen.flaw else tracker.geometry.locate(*outline)[0][0].round(2).tolist()
                )
                box = (seen.box / size).round(3).tolist()
                tracks.append(wire.SeenTrack(track=passage.id, box=box, place=place))
        header = wire.Preview(camera=camera, tracks=tracks).encode()
        picture = pictures.jpeg(contrast.grey(frame), MOST_ROWS)
        self._socket.send_multipart((wire.frames_topic(camera), header, picture))
