"""Timings on one core, on simulated data. Run with `make benchmark`."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time

import cv2
import numpy as np

from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.scene.geometry import Optics
from thermogait.models.tracker import Tracker


def best_of(work, repeats=3):
    """The least CPU seconds of a few runs."""
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def show(name, value, unit):
    print(f"{name:66}{value:9.3g} {unit}", flush=True)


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


if __name__ == "__main__":
    frames()
