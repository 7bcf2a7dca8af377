"""Frames to periods, and periods to scores, on one core."""

import cv2
import numpy as np

from benchmarks.timing import best_of, show
from thermogait.drivers.protocol import Frame, Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.matcher import Matcher
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.population import Shot
from thermogait.models.tracker import Tracker


def track(frames):
    tracker = Tracker(Optics(), frames[0].pixels.shape)
    for frame in frames:
        tracker.step(*frame)


def plain_opencv(frames):
    """Only as far as a normalised silhouette: MOG2, closing, components and resizing."""
    subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    for frame in frames:
        mask = subtractor.apply(
            cv2.convertScaleAbs(frame.pixels, alpha=1 / 16, beta=-1700), None, 0.002
        )
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        count, _, boxes, _ = cv2.connectedComponentsWithStats(mask)
        if count > 1:
            left, top, width, height, _ = max(boxes[1:], key=lambda box: box[-1])
            body = mask[top : top + height, left : left + width]
            cv2.resize(body, (20, 30), interpolation=cv2.INTER_AREA)


def frames():
    cv2.setNumThreads(1)
    clip = list(read_frames("sim://?walks=6&headings=90,30,270&seed=5", Hints()))
    ours, theirs = (best_of(lambda work=work: work(clip)) for work in (track, plain_opencv))
    show(
        "320x240 frame to gait periods, someone in view 3/4 of the time",
        1e6 * ours / len(clip),
        "µs",
    )
    show("the same frame to a silhouette in plain OpenCV", 1e6 * theirs / len(clip), "µs")


def chaos():
    rng, shape = np.random.default_rng(0), (240, 320)
    noise = [Frame(rng.integers(0, 2**16, shape, np.uint16), n / 30) for n in range(100)]
    blobs = [Frame(rng.normal(28500, 5, shape).astype(np.uint16), n / 30) for n in range(100)]
    for frame in blobs[10:]:
        for row, column in rng.integers((232, 316), size=(500, 2)):
            frame.pixels[row : row + 8, column : column + 4] = 29500
    for name, clip in (("pure noise", noise), ("500 blobs", blobs)):
        show(f"a frame of {name}", 1e6 * best_of(lambda clip=clip: track(clip)) / len(clip), "µs")


def crowd(model, count):
    """People with two walks each. Beyond 100 they are noisy copies, which cost the same."""
    shot, rng = Shot(Geometry(Optics(), 240, 320), 6), np.random.default_rng(0)
    recorded = [[Subject(n).straight(shot, heading) for heading in (90, 270)] for n in range(100)]
    embedded = [[model.embed(walk.periods) for walk in own if walk.periods] for own in recorded]

    def varied(walk):
        return walk._replace(
            vectors=walk.vectors + rng.normal(0, 0.1, walk.vectors.shape).astype("f4")
        )

    return recorded, {str(n): Enrolled(list(map(varied, embedded[n % 100]))) for n in range(count)}


def matching():
    model = ViewModel.load()
    for count in (1000, 10_000):
        recorded, people = crowd(model, count)
        seconds = best_of(lambda people=people: Matcher(model, people, 0.01).prepare(), 1)
        matcher, period = Matcher(model, people, 0.01), recorded[0][0].periods[:1]
        each = best_of(lambda m=matcher, p=period: [m.period_scores(p) for _ in range(100)]) / 100
        show(f"one period against {count:,} people", 1e3 * each, "ms")
        show(f"adapting to and calibrating {count:,} people", seconds, "s")


def run():
    frames()
    chaos()
    matching()
