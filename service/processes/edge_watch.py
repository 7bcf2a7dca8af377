"""Whether cameras on edges are up. The hub says, since an edge that is lost cannot."""

import sqlite3
import threading
import time

from ulid import ULID

from thermogait.service.processes.process import Process
from thermogait.service.settings.cameras import streams_of
from thermogait.service.store.events import EventLog, source_of
from thermogait.service.web.board import Board

INTERVAL, SETTLING = 0.5, 3.0  # seconds between looks, and for which a camera must be down


class EdgeWatch(threading.Thread):
    def __init__(self, process: Process, board: Board) -> None:
        super().__init__(daemon=True)
        self._process, self._board = process, board

    def run(self) -> None:
        site = self._process.site
        remote = streams_of(
            {name: each for name, each in site.settings.cameras.items() if each.edge}
        )
        with site.database() as database:
            log, up_at = EventLog(database), dict.fromkeys(remote, time.monotonic())
            said = {camera: log.camera_state(camera) for camera in remote}
            while True:
                time.sleep(INTERVAL)
                now, news = time.monotonic(), {}
                for camera in self._board.status().cameras:
                    if camera.name in remote:
                        up_at[camera.name] = now if camera.up else up_at[camera.name]
                        kind = "camera_up" if camera.up else "camera_down"
                        if kind != said[camera.name] and (
                            camera.up or now - up_at[camera.name] > SETTLING
                        ):
                            news[camera.name] = kind, camera.reason
                if not news:
                    continue
                try:
                    with database.transaction():
                        for name, (kind, reason) in news.items():
                            data = {"camera": name, "at": round(time.time(), 3), "reason": reason}
                            log.append(str(ULID()), kind, source_of(site.name, name), data)
                    said |= {name: kind for name, (kind, _) in news.items()}
                except sqlite3.OperationalError:
                    self._process.counts["store_errors",] += 1
