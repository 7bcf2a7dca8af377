"""Hard scenes, from thermal frames to decisions, with no setting changed."""

import itertools
import os

import av
import numpy as np
import pytest

from support import LEVEL, film, follow
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.matcher import Matcher
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.silhouette import Flaw
from thermogait.models.scene.tracks import MOST_TRACKS
from thermogait.models.scene.zones import Zones
from thermogait.models.synthetic import actors, faults
from thermogait.models.synthetic.actors import Mover, fixture
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.thermal import Climate
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.tracker import Tracker

MOUNTED = Geometry(Optics(50, 2.5, 12), 240, 320)
ACROSS = Route(0, 7, 90, 7.5)


def walk(number=1, route=ACROSS, start=2.0, **more):
    return Walk(person(number).again(np.random.default_rng(5)), route, start, **more)


@pytest.fixture(scope="module")
def matcher(model):
    def enrolled(number):
        walks = [Walk(person(number), Route(0, 7, heading, 6), 1) for heading in (90, 270)]
        return Enrolled([model.embed(follow(film([each]))[0].periods) for each in walks])

    return Matcher(model, {str(number): enrolled(number) for number in (1, 2, 3)}, 0.01)


@pytest.fixture
def watch(matcher):
    """What is said of a scene: names, reasons, "unknown" and tampering, in order."""

    def said(frames, optics=LEVEL.optics, zones=None):
        tracker, out = None, []

        def judge(news):
            for evidence in news:
                if verdict := matcher.judge(evidence):
                    tracker.mark_decided(evidence.track)
                    out.append(verdict.person or verdict.reason or verdict.decision)
                    out.extend(evidence.zones)

        for time, frame in frames:
            tracker = tracker or Tracker(optics, frame.shape, zones)
            judge(tracker.step(frame, time))
            out += [tracker.tampered] if tracker.tampered else []
        judge(tracker.finish())
        return out

    return said


SCENES = {
    "colder than the scene": lambda: film([walk()], climate=Climate(air=315)),
    "a coat colder than the scene": lambda: film([walk()], climate=Climate(coat=282)),
    "sun": lambda: film([walk(start=20)], fps=15, climate=Climate(sun=10)),
    "rain": lambda: film([walk()], climate=Climate(rain=15)),
    "a glossy floor": lambda: film([walk()], climate=Climate(gloss=0.2)),
    "auto gain": lambda: faults.auto_gain(film([walk()])),
    "black-hot with a clock": lambda: faults.blemished(faults.auto_gain(film([walk()]), True)),
    "dead pixels": lambda: faults.blemished(film([walk()])),
    "a frozen picture": lambda: faults.shutter(
        film([walk(route=Route(0, 9, 90, 9))]), 3.5, 2.9, True
    ),
    "missing frames": lambda: faults.shutter(film([walk(route=Route(0, 9, 90, 9))]), 4.5, 2, False),
    "uneven timestamps": lambda: faults.uneven(film([walk()]), 0.3, 0.02),
    "in view from the start": lambda: film([walk(route=Route(0, 7, 90, 5), start=0)]),
    "a post": lambda: film([walk(), fixture(actors.post, 0, 5)], seconds=10),
    "160x120 at 8 frames/s": lambda: film([walk()], Geometry(Optics(), 120, 160), 8),
    "640x512 at 60 frames/s": lambda: film([walk(start=1)], Geometry(Optics(), 512, 640), 60),
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_walker_gets_one_decision_and_it_is_their_name(watch, scene):
    said = watch(SCENES[scene]())
    assert said == ["1"] or (scene == "a frozen picture" and said == ["too brief"])


@pytest.mark.parametrize("geometry", [LEVEL, MOUNTED], ids=["no mount given", "mounted"])
@pytest.mark.parametrize(
    ("actor", "count"),
    [
        (Mover(actors.cat, Route(0, 5, 90, 6), 0.8, 2), 0),
        (Mover(actors.car, Route(0, 12, 270, 18), 4, 2), 0),
        (fixture(actors.sapling, 1, 7), 0),
        (Mover(actors.crawler, Route(0, 7, 90, 5), 0.45, 2), 1),
        (Mover(actors.wriggler, Route(0, 7, 270, 3), 0.25, 2), 1),
        (Walk(actors.running(person(9)), ACROSS, 2), 1),
        (Walk(person(9).at_pace(0.2), Route(0, 7, 270, 2.5), 2), 1),
    ],
    ids=["cat", "car", "sapling", "crawler", "wriggler", "runner", "creeper"],
)
def test_only_people_get_decisions_however_they_move(watch, geometry, actor, count):
    said = watch(film([actor], geometry, 15, seconds=16), geometry.optics)
    assert len(said) == count
    assert not set(said) & {"1", "2", "3"}


def test_someone_who_stands_for_a_minute_stays_one_track():
    frames = film([walk(route=Route(0, 7, 90, 4), pause=60)], fps=9, climate=Climate(sun=3))
    (passage,) = follow(frames)
    assert passage.track.latest.time - passage.track.first_seen > 62


def test_a_parked_car_becomes_scenery_and_leaves_no_ghost(watch):
    parked = Mover(actors.car, Route(-5, 12, 90, 10), 3, 1, stay=28)
    assert watch(film([parked, walk(start=20), walk(2, start=35)], fps=12)) == ["1", "2"]


@pytest.mark.parametrize("pixels", [2, 4, 8, 15, 25, 60, None])
def test_tampering_is_reported_once_and_the_scene_is_soon_learnt(watch, pixels):
    frames = film([walk(route=Route(-0.7, 7, 90, 4), start=8)])
    spoilt = faults.knocked(frames, 2, pixels) if pixels else faults.covered(frames, 2, 7)
    assert watch(spoilt) == ["moved" if pixels else "covered", "1"]


@pytest.mark.parametrize("black_hot", [False, True])
def test_people_are_named_through_h264(watch, tmp_path, black_hot):
    with av.open(tmp_path / "clip.mp4", "w") as file:
        stream = file.add_stream("libx264", 30, width=320, height=240)
        for _, frame in film([walk(2), walk(1, Route(0, 7, 270, 7.5), 10)]):
            grey = np.uint8(np.clip((frame - 28100.0) / 10, 0, 255))
            file.mux(
                stream.encode(av.VideoFrame.from_ndarray(~grey if black_hot else grey, "gray"))
            )
        file.mux(stream.encode())
    assert watch(frame[::-1] for frame in read_frames(str(tmp_path / "clip.mp4"), Hints())) == [
        "2",
        "1",
    ]


def test_a_blank_start_or_a_blank_shutter_is_not_tampering(watch):
    assert watch(faults.covered(faults.covered(film([walk(start=7)]), 0, 2), 4, 6)) == ["1"]


def test_people_who_cross_are_both_named(watch):
    assert sorted(watch(film([walk(1), walk(2, Route(0, 7.5, 270, 8))]))) == ["1", "2"]


def test_people_side_by_side_are_never_one_gait(watch):
    def pair(apart):
        return watch(film([walk(n, Route(x, 8, 0, 5)) for n, x in ((1, 0), (2, apart))]))

    assert len(pair(1.0)) == 2
    assert set(pair(0.45)) == {Flaw.OVERLAPPED}


def test_people_who_meet_and_turn_back_keep_their_periods_apart():
    def there_and_back(number, side):
        there = walk(number, Route(side * 1.5, 7, 180 + side * 90, 3), 1)
        wait = Walk(there.walker, Route(0, 7, 0, 0.001), there.end, pause=7 - there.end)
        return there, wait, walk(number, Route(side * 1.5, 7, 180 - side * 90, 3), 7)

    passages = follow(film([*there_and_back(1, -1), *there_and_back(2, 1)]))
    assert len(passages) == 2
    assert all(len({period.x > 0 for period in each.periods}) == 1 for each in passages)


def test_zones_are_listed_and_ignored_areas_give_nothing(watch):
    door, shed = [(0.8, 0.5), (1, 0.5), (1, 1), (0.8, 1)], [(0, 0), (1, 0), (1, 0.2)]
    assert watch(film([walk()]), zones=Zones({"door": door, "shed": shed})) == ["1", "door"]
    road = [(0, 0.5), (1, 0.5), (1, 0.67), (0, 0.67)]
    far = walk(2, Route(0, 13, 90, 6))
    assert watch(film([far, walk(start=9)]), zones=Zones(ignored=[road])) == ["1"]


@pytest.mark.parametrize("seed", range(4))
def test_an_empty_scene_in_any_weather_gives_nothing(watch, seed):
    """SCENE_HOURS=10 makes this the long soak."""
    seconds = float(os.environ.get("SCENE_HOURS", 0.05)) * 3600 / 4
    climate = Climate(air=275 + 10 * seed, sun=3 * seed, rain=(20, 0, 5, 0)[seed])
    small = Geometry(Optics(), 120, 160)
    frames = film([fixture(actors.sapling, 1, 6)], small, 9, climate, seconds)
    frames = faults.shutter(frames, 37, 0.5 + 0.8 * seed, frozen=seed < 2)
    assert watch(faults.auto_gain(frames) if seed % 2 else frames) == []


@pytest.mark.parametrize("kind", ["noise", "blobs"])
def test_a_chaotic_picture_starts_a_bounded_number_of_tracks(kind):
    rng, tracker = np.random.default_rng(0), Tracker(Optics(), (512, 640), silhouettes=True)
    for count in range(20):
        frame = rng.integers(0, 2, (512, 640), np.uint8) * (kind == "noise")
        for row, column in itertools.product(range(0, 500, 25), range(count, 625, 25)):
            frame[row : row + 18, column : column + 6] |= kind == "blobs"
        tracker.step(frame, count / 30)
        assert 0 < len(tracker.passages) <= MOST_TRACKS
