"""A face against a large gallery, and what a visible camera adds, on one core."""

import numpy as np

from benchmarks.timing import best_of, show
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.face.chip import Face, Spot
from thermogait.models.face.gallery import FaceGallery, FaceKit
from thermogait.models.face.lighting import LightModel
from thermogait.models.scene.geometry import Optics
from thermogait.models.synthetic.daylight import portrait_of
from thermogait.models.tracker import Tracker


def matching():
    kit, eyes = FaceKit(LightModel.load()), Spot(94, 104, 42)
    people = [[Face.at(portrait_of(number), eyes)] for number in range(1000)]
    probes = [Face.at(portrait_of(number, 1), eyes) for number in range(100)]
    gallery = FaceGallery(kit, people)
    show("Loading 1,000 faces", best_of(lambda: FaceGallery(kit, people).prepare(), 1), "s")
    gallery.prepare()
    assert all(gallery.leads(face).argmax() == number for number, face in enumerate(probes))
    show(
        "One face against 1,000 people",
        10 * best_of(lambda: list(map(gallery.leads, probes))),
        "ms",
    )


def looking():
    source = "sim://?walks=4&headings=0,90"
    frames, pictures = (list(read_frames(source, Hints(visible=each))) for each in (False, True))

    def track(pictures):
        tracker, waiting, in_view = Tracker(Optics(), (240, 320)), pictures[::-1], 0
        for frame in frames:
            tracker.step(*frame)
            in_view += bool(tracker.passages)
            while waiting and waiting[-1].time <= frame.time:
                tracker.see(np.array(waiting[-1].pixels), waiting.pop().time)  # a socket's copy
        return in_view / 30

    added = best_of(lambda: track(pictures)) - best_of(lambda: track([]))
    show(
        "A 2560×1920 visible camera, while one person is in view",
        100 * added / track([]),
        "% of a core",
    )


def run():
    matching()
    looking()
