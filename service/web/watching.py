"""How the service is, and what its cameras see."""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest

from thermogait.service import metrics
from thermogait.service.store.events import EventLog
from thermogait.service.web.board import Board
from thermogait.service.web.context import Store, TheBoard

router = APIRouter(tags=["health"])


class _Collector(NamedTuple):
    board: Board

    def collect(self) -> Iterator[Metric]:
        return metrics.families(self.board.counts(), self.board.status())


@router.get("/metrics")
def scrape(board: TheBoard) -> Response:
    """For Prometheus. From another machine it needs a token."""
    return Response(generate_latest(_Collector(board)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/healthz")
async def ready(board: TheBoard, response: Response) -> dict[str, bool]:
    is_ready = board.status().ready
    response.status_code = 200 if is_ready else 503
    return {"ready": is_ready}


@router.get("/api/health")
def health(board: TheBoard) -> dict[str, Any]:
    """Processes, cameras and sinks. Frames are counted from the start."""
    status, counts = board.status().model_dump(), board.counts()
    for camera in status["cameras"]:
        name = camera["name"]
        camera["processed"] = counts.get(("frames_processed", name), 0)
        camera["dropped"] = sum(
            counts.get(("frames_dropped", name, why), 0) for why in metrics.DROP_REASONS
        )
    for process in status["processes"]:
        process["restarts"] = counts.get(("process_restarts", process["role"]), 0)
    decided = counts.get(("latency_bucket", "+Inf"))
    return status | {
        "mean_delay": counts["latency_sum",] / decided if decided else None,
        "disk_free_bytes": counts.get(("disk_free_bytes",)),
        "sinks": [
            {
                "name": each.name,
                "backlog": counts.get(("sink_backlog", each.name)),
                "fault": each.fault,
            }
            for each in board.couriers
        ],
    }


@router.get("/api/cameras/{name}/live")
def live(name: str, board: TheBoard, database: Store) -> dict[str, Any]:
    """The latest picture, as JPEG in base64, and its tracks. The first request only starts them."""
    if name not in board.site.settings.cameras:
        raise HTTPException(404, "There is no such camera.")
    if (latest := board.preview(name)) is None:
        (camera,) = (each for each in board.status().cameras if each.name == name)
        return {"picture": None, "tracks": [], "reason": camera.reason}
    tracks = [each.model_dump() for each in latest[0].tracks]
    for track in tracks:
        decided = EventLog(database).where("key = ?", track["track"])
        track |= {
            key: decided[0]["data"][key] if decided else None for key in ("decision", "person")
        }
    return {"picture": base64.b64encode(latest[1]).decode(), "tracks": tracks, "reason": None}
