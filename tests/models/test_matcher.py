import numpy as np
import pytest

from support import LEVEL
from thermogait.models.evidence import LOOKS, Evidence
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.matcher import Matcher
from thermogait.models.scene.silhouette import Flaw
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.population import Shot
from thermogait.models.synthetic.silhouettes import Damage

PEOPLE = 30


def walk_of(number, take, view=90, periods=2.3, distance=6):
    rng = np.random.default_rng((number, take))
    shot = Shot(LEVEL, distance)
    walk = shot.crossing(person(number).again(rng), view, periods, rng)
    return shot.record(walk, Damage.on_one_camera(rng), rng).periods


def evidence(periods, ended=True):
    return Evidence("track", 0, 3, 4, ended, periods, Flaw.TOO_BRIEF)


@pytest.fixture(scope="module")
def people(model):
    return {
        str(n): Enrolled([model.embed(walk_of(n, take)) for take in (0, 1)]) for n in range(PEOPLE)
    }


@pytest.fixture(scope="module")
def matcher(model, people):
    return Matcher(model, people, 0.01)


def test_enrolled_people_are_named_and_nobody_wrongly(matcher):
    named = [matcher.judge(evidence(walk_of(n, 2))).person for n in range(PEOPLE)]
    assert all(name in (None, str(n)) for n, name in enumerate(named))
    assert sum(map(bool, named)) >= 0.85 * PEOPLE


@pytest.mark.parametrize(("view", "share"), [(270, 0.9), (45, 0.7)])
def test_people_are_found_from_headings_that_they_were_not_enrolled_at(matcher, view, share):
    verdicts = [matcher.judge(evidence(walk_of(n, 2, view))) for n in range(PEOPLE)]
    assert np.mean([v.candidates[0][0] == str(n) for n, v in enumerate(verdicts)]) >= share
    assert not any(v.decision == "unknown" for v in verdicts)


@pytest.mark.parametrize("size", [1, 3, PEOPLE])
def test_strangers_are_seldom_named_and_mostly_unknown(model, people, size):
    matcher = Matcher(model, dict(list(people.items())[:size]), 0.01)
    said = [matcher.judge(evidence(walk_of(n, 0))).decision for n in range(100, 300)]
    assert said.count("match") <= 2
    assert said.count("unknown") >= 100


def test_a_stricter_rate_raises_the_threshold(model, people):
    seen = evidence(walk_of(100, 0))
    lax, strict = (Matcher(model, people, rate).judge(seen).threshold for rate in (0.01, 0.0001))
    assert strict > lax + 2


@pytest.mark.parametrize("number", [1, 2, 100, 101])
def test_the_decision_does_not_depend_on_how_often_evidence_came(matcher, number):
    periods = walk_of(number, 3, periods=5.5, distance=9)
    assert len(periods) > LOOKS[1]
    growing = (matcher.judge(evidence(periods[:n], ended=False)) for n in range(len(periods) + 1))
    whole = matcher.judge(evidence(periods))
    first = next(filter(None, growing), whole)
    assert (first.decision, first.person, first.periods) == (
        whole.decision,
        whole.person,
        whole.periods,
    )
    assert first.score == pytest.approx(whole.score, abs=1e-3)


def test_one_person_under_two_names_gets_neither(model, people):
    twin = Enrolled([model.embed(walk_of(1, take)) for take in (0, 1)])
    matcher = Matcher(model, people | {"twin": twin}, 0.01)
    assert matcher.judge(evidence(walk_of(1, 2))).reason == "like two people"
    assert matcher.judge(evidence(walk_of(2, 2))).person == "2"


def test_a_track_with_no_period_waits_and_then_is_insufficient(matcher):
    assert matcher.judge(evidence([], ended=False)) is None
    verdict = matcher.judge(evidence([]))
    assert (verdict.decision, verdict.reason, verdict.score) == ("insufficient", "too brief", None)


def test_with_nobody_enrolled_a_walker_is_unknown(model):
    assert Matcher(model, {}, 0.01).judge(evidence(walk_of(1, 0))).decision == "unknown"
