import pytest

from thermogait.models.evaluation import change_study, circle_study, rate_study
from thermogait.models.evaluation.figures import Chart, share
from thermogait.models.spread import in_turn


def interval(outcomes):
    (figure,) = share(Chart(""), "", None, outcomes)
    return figure.low, figure.high


def test_an_interval_counts_people_and_not_their_walks():
    independent = interval([(str(n), n % 2 == 0) for n in range(200)])
    clustered = interval([(str(n % 10), n % 2 == 0) for n in range(200)])
    assert independent == pytest.approx((43, 57), abs=1.5)
    assert clustered == pytest.approx((20, 80), abs=1.5)


def test_no_failure_is_not_certainty():
    assert interval([(str(n), False) for n in range(100)]) == pytest.approx((0, 3.7), abs=0.1)


def test_on_a_circle_correction_helps_the_paper_and_we_beat_it(model):
    single = {
        (figure.chart.title, figure.series): figure.percent
        for figure in circle_study.study(model, in_turn, people=10)
        if figure.chart.x_label == "periods" and figure.x == 1
    }
    paper, ours = (f"{name}: verified at 10% false accepts" for name in ("paper", "thermogait"))
    assert single[paper, "circle, corrected"] > single[paper, "circle, not corrected"]
    assert single[ours, "circle, corrected"] > single[paper, "circle, corrected"] + 10


def test_the_false_match_rate_asked_for_is_kept(model):
    figures = list(rate_study.study(model, in_turn, people=40))
    assert {figure.series for figure in figures} == {"1 enrolled", "30 enrolled", "40 enrolled"}
    assert all(figure.low <= figure.x for figure in figures)


def test_people_are_found_on_other_cameras(model):
    figures = list(change_study.study(model, in_turn, people=25))
    assert all(
        figure.percent >= 70
        for figure in figures
        if figure.series == "rank-1" and "0.8" not in figure.chart.title
    )
    assert all(figure.percent <= 3 for figure in figures if figure.series == "strangers named")
