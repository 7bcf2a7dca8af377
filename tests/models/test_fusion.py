"""Gait and face in one decision, on simulated people."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thermogait.models.evaluation import fusion_study
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.evidence import Evidence
from thermogait.models.face.finder import faces_in
from thermogait.models.face.gallery import FaceKit
from thermogait.models.face.lighting import LightModel
from thermogait.models.face.lookout import pairing
from thermogait.models.fusion import Opinion, fuse
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.matcher import Matcher
from thermogait.models.scene.silhouette import Flaw
from thermogait.models.spread import in_turn
from thermogait.models.synthetic.daylight import portrait_of


def walk(number):
    return Subject(number).straight(fusion_study.SHOT, 90, 3.3).periods


def faces(number, seed=1):
    return faces_in(portrait_of(number, seed))[:1]


def passing(walker=None, face=None):
    periods, seen = walk(walker) if walker else [], faces(face) if face else []
    return Evidence("", 0, 3, 3, True, periods, Flaw.NOT_WALKING, faces=seen)


def matcher(model, walkers, pictured):
    gait = {str(n): Enrolled([model.embed(walk(n)[1:])]) for n in walkers}
    albums = {str(n): faces(n, 0) for n in pictured}
    return Matcher(model, gait, 0.01, faces=(FaceKit(LightModel.load()), albums))


@pytest.mark.parametrize(
    ("walker", "face", "outcome"),
    [
        (1, 1, "1"),
        (1, None, "1"),
        (None, 2, "2"),
        (3, 3, "3"),  # enrolled by gait alone
        (4, 4, "4"),  # by face alone
        (1, 2, "gait and face disagree"),
        (1, 12, "gait and face disagree"),
        (12, 1, "gait and face disagree"),
        (12, None, "face not seen"),
        (None, 12, "gait not seen"),
        (12, 12, "unknown"),
    ],
)
def test_who_is_named(model, walker, face, outcome):
    verdict = matcher(model, (1, 2, 3), (1, 2, 4)).judge(passing(walker, face))
    assert (verdict.person or verdict.reason or verdict.decision) == outcome


def test_someone_who_stands_and_looks_is_named_once_they_linger(model):
    judge, standing = matcher(model, (), (1, 2)), replace(passing(face=1), ended=False)
    assert judge.judge(standing) is None
    assert judge.judge(replace(standing, last_seen=10)).person == "1"


@pytest.mark.parametrize("known", [[(1, 1)], [(1, 1), (1, 0), (0, 1)], [(1, 0), (0, 1)]])
def test_fusing_keeps_the_rate_however_people_are_enrolled(known):
    known, rng = np.array(known * 20, bool).T, np.random.default_rng(0)
    bests = []
    for _ in range(5000):  # each kind's best over its people has the tail that it claims
        each = rng.exponential(size=known.shape) - np.log(known.sum(axis=1, keepdims=True))
        bests.append(
            fuse([Opinion(row, ~known[0], False) for row in np.where(known, each, -np.inf)]).max()
        )
    assert np.mean(np.array(bests) > -np.log(0.05)) < 0.056  # two standard errors


def test_gait_and_face_together_miss_fewer_than_either_alone(model):
    figures = list(fusion_study.study(model, in_turn, 100))
    missed = {f.series: f.percent for f in figures if f.x == 1}
    assert missed["Gait and face"] < min(missed["Gait alone"], missed["Face alone"])
    assert max(f.percent for f in figures if f.series == "strangers named") <= 1


@given(st.floats(0.5, 1), st.floats(0.5, 1), st.floats(0, 0.2), st.integers(2, 4))
def test_a_few_points_line_two_cameras_up(wide, tall, shift, count):
    matrix = np.array([[wide, 0, shift], [0, tall, 0.1]])
    places = [(0.1, 0.2), (0.8, 0.7), (0.2, 0.8), (0.7, 0.1)][:count]
    assert np.allclose(pairing([(*place, *(matrix @ (*place, 1))) for place in places]), matrix)
