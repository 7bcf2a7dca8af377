"""The console's HTTP routes."""

from collections.abc import Callable, Iterator

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest

from thermogait.service import metrics
from thermogait.service.wire import Status

Snapshot = Callable[[], tuple[metrics.Counts, Status]]


class _Collector:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def collect(self) -> Iterator[Metric]:
        return metrics.families(*self._snapshot())


def application(snapshot: Snapshot) -> FastAPI:
    app = FastAPI(title="thermogait", openapi_url=None)

    @app.get("/metrics")
    def scrape() -> Response:
        return Response(generate_latest(_Collector(snapshot)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/healthz")
    def health(response: Response) -> dict[str, bool]:
        ready = snapshot()[1].ready
        response.status_code = 200 if ready else 503
        return {"ready": ready}

    return app
