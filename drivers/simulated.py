"""A simulated thermal camera, such as `sim://?people=1,2&headings=90,270&curvatures=0,0.15`."""

import itertools
from collections.abc import Iterator
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, ValidationError

from thermogait.drivers.protocol import ENDLESS, Frame, Hints, SourceError
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic import daylight
from thermogait.models.synthetic.parade import INTERVAL, parade
from thermogait.models.synthetic.thermal import Climate, ThermalScene
from thermogait.models.synthetic.walk import Walk

DEFAULT_FPS = 30
ROWS, COLUMNS = 240, 320
VISIBLE_FPS, VISIBLE_ZOOM = 5, 8  # as a visible camera, it sees the same walks in more pixels

_Listed = BeforeValidator(lambda text: text.split(","))
_Curvature = Annotated[float, Field(ge=-0.5, le=0.5)]


class Script(BaseModel, extra="forbid", allow_inf_nan=False):
    """Who walks where. Each list is taken in turn, and starts over at its end."""

    people: Annotated[list[NonNegativeInt], _Listed] = [1, 2, 3, 4, 5]
    headings: Annotated[list[float], _Listed] = [90, 270]
    curvatures: Annotated[list[_Curvature], _Listed] = [0]
    walks: Annotated[int, Field(ge=1)] | None = None  # None is for ever
    seed: NonNegativeInt = 0

    @classmethod
    def parse(cls, url: str) -> "Script":
        try:
            return cls.model_validate(dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)))
        except ValidationError as error:
            fault = error.errors()[0]
            known = ", ".join(cls.model_fields)
            why = f"it takes only {known}" if fault["type"] == "extra_forbidden" else fault["msg"]
            raise SourceError(f"{fault['loc'][0]} is wrong: {why}") from error

    def perform(self, optics: Optics) -> Iterator[tuple[int, Walk]]:
        """The ground truth: each walk, and the number of who makes it."""
        walks = parade(optics, self.people, self.headings, self.curvatures, self.seed)
        return itertools.islice(walks, self.walks)


class SimulatedDriver:
    def __init__(self, url: str, hints: Hints) -> None:
        script = Script.parse(url)
        fps = hints.fps or (VISIBLE_FPS if hints.visible else DEFAULT_FPS)
        first = next(script.perform(hints.optics))[1]
        self.length = round(script.walks * first.end * fps) if script.walks else ENDLESS
        self._frames = _film(script, hints, fps)

    def read(self, timeout: float) -> Frame | None:
        return next(self._frames, None)

    def close(self) -> None:
        """It holds nothing but memory."""


def _film(script: Script, hints: Hints, fps: float) -> Iterator[Frame]:
    scene = ThermalScene(Geometry(hints.optics, ROWS, COLUMNS), Climate(), script.seed)
    sharp = Geometry(hints.optics, VISIBLE_ZOOM * ROWS, VISIBLE_ZOOM * COLUMNS)
    rng, count = np.random.default_rng((script.seed, 17)), 0
    for number, walk in script.perform(hints.optics):
        times = np.arange(count, int((walk.end + INTERVAL) * fps)) / fps
        if hints.visible:
            pictures = daylight.film(number, walk, times, sharp, rng)
        else:
            pictures = scene.film([walk], times)
        yield from map(Frame, pictures, times.tolist())
        count += len(times)
