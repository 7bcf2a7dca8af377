import numpy as np
import pytest

from support import LEVEL, film, follow
from thermogait.models.evidence import LINGERING
from thermogait.models.scene.silhouette import Flaw
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.tracker import Tracker


def news_of(timed_frames):
    tracker = Tracker(LEVEL.optics, (240, 320))
    return [each for at, frame in timed_frames for each in tracker.step(frame, at)]


def test_an_empty_scene_gives_no_evidence():
    assert news_of(film([], seconds=10)) == []


def test_two_people_who_cross_keep_their_own_tracks():
    walks = [Walk(person(1), Route(0, 7, 90, 8), 1), Walk(person(2), Route(0, 8, 270, 9), 1.5)]
    first, second = follow(film(walks))
    assert {round(p.heading / 30) for p in first.periods} == {3}
    assert {round(p.heading / 30) for p in second.periods} == {9}
    assert min(len(first.periods), len(second.periods)) >= 5
    assert first.flaws[Flaw.OVERLAPPED] > 0


def test_evidence_comes_while_the_walker_is_still_in_view():
    walk = Walk(person(1), Route(0, 8, 90, 7), 1)
    early, *_, last = news_of(film([walk]))
    assert not early.ended
    assert early.settled_at < walk.start + 3.5
    assert last.ended
    assert last.track == early.track
    assert last.last_seen == pytest.approx(walk.end, abs=0.1)


def test_someone_who_stands_lingers_and_stays_one_track():
    news = news_of(film([Walk(person(1), Route(0, 7, 90, 1.5), 1, pause=14)], fps=10))
    assert len({each.track for each in news}) == 1
    assert next(each for each in news if each.lingering).settled_at == pytest.approx(
        1 + LINGERING, abs=0.3
    )


def test_someone_far_away_is_too_small():
    (evidence,) = news_of(film([Walk(person(1), Route(0, 26, 90, 5), 1)]))
    assert (evidence.flaw, evidence.periods) == (Flaw.TOO_SMALL, [])


def test_missing_frames_do_not_age_a_track():
    frames = film([Walk(person(1), Route(0, 7, 90, 1.5), 1, pause=5)])
    assert len(follow((at, frame) for at, frame in frames if not 3 < at < 5.8)) == 1


def test_a_frame_of_noise_does_no_harm():
    frames = list(film([Walk(person(1), Route(0, 7, 90, 6), 2)]))
    frames[20] = frames[20][0], np.random.default_rng(0).integers(0, 65535, (240, 320), np.uint16)
    (passage,) = follow(frames)
    assert len(passage.periods) > 5
