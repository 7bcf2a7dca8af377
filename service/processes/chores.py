"""What the console does once a minute."""

import shutil
import sqlite3
import threading
import time

from thermogait.service import protection
from thermogait.service.errors import UserError
from thermogait.service.processes.process import Process
from thermogait.service.store.people import People
from thermogait.service.web.board import Board

INTERVAL = 60.0  # seconds


class Chores(threading.Thread):
    def __init__(self, process: Process, board: Board) -> None:
        super().__init__(daemon=True)
        self._process, self._board = process, board

    def run(self) -> None:
        site, gauges = self._process.site, self._board.gauges
        while True:
            gauges["disk_free_bytes",] = shutil.disk_usage(site.folder).free
            try:
                with site.database() as database:
                    gauges["enrolments_expiring",] = People(database).expiring()
                    protection.sweep(site, database)
            except (sqlite3.Error, OSError, UserError) as error:
                self._process.counts["store_errors",] += 1
                self._process.log.error("cannot apply retention: %s", error)
            due = time.monotonic() + INTERVAL
            while not self._board.status().ready and time.monotonic() < due:
                time.sleep(0.5)
            if site.settings.heartbeat_file and self._board.status().ready:
                self._say_alive()
            time.sleep(max(due - time.monotonic(), 0))

    def _say_alive(self) -> None:
        import httpx2

        site = self._process.site
        assert site.settings.heartbeat_file
        try:
            httpx2.get(
                site.secret(site.settings.heartbeat_file).strip(), timeout=10
            ).raise_for_status()
        except (httpx2.HTTPError, httpx2.InvalidURL, UserError) as error:  # its URL is the secret
            self._process.counts["sink_failures", "heartbeat"] += 1
            self._process.log.warning("the heartbeat failed with %s", type(error).__name__)
