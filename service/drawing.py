"""Frames with the tracker's view drawn on them, as masks and as video."""

import bisect
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from thermogait.drivers.protocol import Frame
from thermogait.models.arrays import Pixels, Runs
from thermogait.models.face.chip import resized
from thermogait.models.face.lookout import Point, pairing
from thermogait.models.gait.cadence import LONGEST
from thermogait.models.passage import Passage
from thermogait.models.scene.runs import paint
from thermogait.models.scene.silhouette import Flaw, Silhouette
from thermogait.models.scene.zones import Zones
from thermogait.service.pictures import Contrast, encoded
from thermogait.service.video_writer import VideoWriter

WIDTH = 960  # pixels that small frames are enlarged toward, so that text can be read
# Red, green and blue.
USED, UNUSED, ZONE, TEXT = (120, 255, 120), (255, 170, 60), (110, 190, 255), (255, 255, 255)


def write_mask(path: Path, foreground: Runs, shape: tuple[int, ...]) -> None:
    path.write_bytes(encoded(paint(foreground, np.zeros(shape, np.uint8)), ".png"))


def write_video(
    path: Path, frames: Iterable[Frame], passages: Sequence[Passage], zones: Zones
) -> None:
    """A period is known only after it ends, so this draws on a second reading of the frames."""
    contrast = Contrast()
    with closing(VideoWriter(path, "libx264", "yuv420p", preset="veryfast")) as video:
        for pixels, time in frames:
            picture = _annotate(contrast.grey(pixels), time, passages)
            _draw_zones(picture, zones)
            video.write(picture, time)


def draw_pair(thermal: Pixels, visible: Pixels, points: Sequence[Point]) -> Pixels:
    """Each with a grid of shares, and the thermal one's outlines where the points put them."""
    grey = Contrast().grey(thermal)
    left, right = (
        np.dstack([resized(each, (720, 720 * each.shape[1] // len(each)))] * 3)
        for each in (grey, visible)
    )
    matrix = pairing(points) / (*left.shape[1::-1], 1) * np.array(right.shape[1::-1])[:, None]
    edges = cv2.Canny(cv2.warpAffine(left, matrix, right.shape[1::-1]), 40, 100)
    right[edges > 0] = UNUSED[::-1]
    for side, picture in enumerate((left, right)):
        rows, columns = picture.shape[:2]
        for tenth in range(1, 10):
            x, y = columns * tenth // 10, rows * tenth // 10
            picture[::4, x] = picture[y, ::4] = ZONE[::-1]
            _write(picture, f"{tenth / 10}", x - 12, 16, TEXT)
            _write(picture, f"{tenth / 10}", 2, y + 5, TEXT)
        for point in points:
            place = int(point[2 * side] * columns), int(point[2 * side + 1] * rows)
            cv2.drawMarker(picture, place, USED, cv2.MARKER_TILTED_CROSS, 16, 2)
    return np.asarray(np.hstack((left, right)), np.uint8)


def _annotate(grey: Pixels, time: float, passages: Sequence[Passage]) -> Pixels:
    zoom = max(WIDTH // grey.shape[1], 1)
    rows, columns = (zoom * side // 2 * 2 for side in grey.shape)  # H.264 takes even sizes
    picture = np.repeat(np.kron(grey, np.ones((zoom, zoom), np.uint8))[:rows, :columns, None], 3, 2)
    for number, passage in enumerate(passages, 1):
        if passage.track.first_seen <= time <= passage.track.latest.time:
            so_far = bisect.bisect_right(passage.silhouettes, time, key=lambda seen: seen.time)
            _draw_passage(picture, zoom, number, passage, passage.silhouettes[:so_far])
    _write(picture, f"{time:.2f} s", 8, 22, TEXT)
    return picture


def _draw_zones(picture: Pixels, zones: Zones) -> None:
    for name, polygon in (*zones.named.items(), *(("ignored", each) for each in zones.ignored)):
        corners = (np.array(polygon) * (np.array(picture.shape[1::-1]) - 1)).astype(np.int32)
        cv2.polylines(picture, [corners], True, ZONE, 1, cv2.LINE_AA)
        left, top = corners.min(axis=0).tolist()
        _write(picture, name, left + 6, top + 22, ZONE)


def _draw_passage(
    picture: Pixels, zoom: int, number: int, passage: Passage, so_far: Sequence[Silhouette]
) -> None:
    seen = so_far[-1]
    around = [p for p in passage.periods if p.start <= seen.time <= p.start + p.duration]
    colour = USED if around and not seen.flaw else UNUSED
    left, top, right, bottom = (int(zoom * side) for side in seen.box)
    cv2.rectangle(picture, (left, top), (right, bottom), colour, 1)
    path = np.array([(each.centre, each.bottom) for each in so_far[::-4][:200]]) * zoom
    cv2.polylines(picture, [path.astype(np.int32)], False, colour, 1, cv2.LINE_AA)
    if colour is UNUSED:
        return _write(
            picture, f"{number}: {seen.flaw or _why_unused(passage, seen)}", left, top - 8, colour
        )
    period = min(around, key=lambda p: abs(p.start + p.duration / 2 - seen.time))
    label = f"{number}: heading {round(period.heading) % 360}, tilt {period.tilt:+.1f}"
    _write(picture, label, left, top - 8, colour)
    foot, view = (int(zoom * seen.centre), bottom), math.radians(period.view)
    reach = (bottom - top) / 3
    tip = int(foot[0] + reach * math.sin(view)), int(foot[1] + reach * math.cos(view) / 2)
    cv2.arrowedLine(picture, foot, tip, colour, 2, cv2.LINE_AA, tipLength=0.25)


def _why_unused(passage: Passage, seen: Silhouette) -> str:
    """A flawless silhouette in no period lies in a stretch too short for one, or has no gait."""
    spoilt = [each.time for each in passage.silhouettes if each.flaw]
    began = max((time for time in spoilt if time < seen.time), default=passage.track.first_seen)
    ended = min((time for time in spoilt if time > seen.time), default=passage.track.latest.time)
    return (
        Flaw.TOO_BRIEF if ended - began < LONGEST or ended - seen.time < 0.3 else Flaw.NOT_WALKING
    )


def _write(picture: Pixels, text: str, left: int, base: int, colour: tuple[int, ...]) -> None:
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    left, base = max(min(left, picture.shape[1] - width - 2), 2), max(base, height + 2)
    cv2.rectangle(picture, (left - 2, base - height - 2), (left + width + 2, base + below), 0, -1)
    cv2.putText(picture, text, (left, base), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)
