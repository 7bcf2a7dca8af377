"""The state of the whole service, pieced together from heartbeats."""

from collections import defaultdict
from collections.abc import Iterable

from thermogait.service.processes import ROLES
from thermogait.service.wire import CameraStatus, Heartbeat, ProcessStatus, Status

SILENCE = 1.5  # seconds without a heartbeat after which a process counts as gone


class Health:
    """Times are monotonic seconds."""

    def __init__(self, cameras: Iterable[str]) -> None:
        self._cameras = list(cameras)
        self._latest: dict[tuple[str, str, int], tuple[float, Heartbeat]] = {}
        self._bygone: defaultdict[tuple[str, ...], float] = defaultdict(float)

    def hear(self, heartbeat: Heartbeat, now: float) -> None:
        place = heartbeat.instance or "", heartbeat.role, heartbeat.shard
        if place in self._latest and (before := self._latest[place][1]).pid != heartbeat.pid:
            for key, value in before.counts:  # so that no counter goes back at a restart
                self._bygone[key] += value
        self._latest[place] = now, heartbeat

    def counts(self) -> dict[tuple[str, ...], float]:
        totals = self._bygone.copy()
        for _, heartbeat in self._latest.values():
            for key, value in heartbeat.counts:
                totals[key] += value
        return totals

    def status(self, now: float) -> Status:
        alive = [beat for _, (at, beat) in sorted(self._latest.items()) if now - at < SILENCE]
        working = [
            [beat for beat in alive if beat.role == role and beat.ready and not beat.edge]
            for role in ROLES
        ]
        faults: dict[str, str | None] = dict.fromkeys(self._cameras, "no process is reading it")
        for beat in alive:  # of two copies of an edge, one is enough
            faults |= {name: fault for name, fault in beat.cameras.items() if faults.get(name)}
        return Status(
            ready=all(beats and len(beats) == beats[0].shards for beats in working),
            processes=[
                ProcessStatus(role=beat.role, pid=beat.pid, edge=beat.edge, digest=beat.digest)
                for beat in alive
            ],
            cameras=[
                CameraStatus(name=name, up=faults[name] is None, reason=faults[name])
                for name in self._cameras
            ],
        )
