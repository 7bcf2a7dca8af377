import cv2
import numpy as np
import pytest

from support import LEVEL, records, thermogait
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.gait import training
from thermogait.models.scene.geometry import Optics
from thermogait.models.scene.runs import paint
from thermogait.models.synthetic.population import Shot

MASKS = "--silhouettes", "--fps", 25


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """Six people, each with four folders of silhouettes."""
    root = tmp_path_factory.mktemp("labelled")
    for subject in map(Subject, range(6)):
        for take, heading in enumerate((90, 90, 90, 300)):
            (folder := root / subject.name / f"take-{take}").mkdir(parents=True)
            for count, seen in enumerate(subject.straight(Shot(LEVEL, 6), heading).silhouettes):
                cv2.imwrite(
                    str(folder / f"{count}.png"), paint(seen.runs, np.zeros((240, 320), "u1"))
                )
    return root


def by_name(found):
    return {(each["figure"].split(",")[0], each["series"], each["x"]): each for each in found}


def test_evaluate_gives_figures_with_intervals_and_draws_them(labelled, tmp_path):
    found = by_name(records("evaluate", labelled, *MASKS, "--plot", "a.png", cwd=tmp_path))
    first = found["Walker among the best candidates", "", 1]
    assert (first["percent"], first["count"]) == (100, 12)
    assert first["low"] < 80
    assert found["Decisions", "strangers named", None]["count"] == 24
    assert found["Rank-1 by heading", "", 315]["count"] == 6
    assert cv2.imread(str(tmp_path / "a.png")).std() > 10


def test_the_papers_method_is_ranked_but_makes_no_decisions(labelled, tmp_path):
    words = "--method", "paper", "--gallery", "*-0", "--probes", "*-1"
    found = by_name(records("evaluate", labelled, *MASKS, *words, cwd=tmp_path))
    assert found["Walker among the best candidates", "", 3]["percent"] > 60
    assert found["Walker among the best candidates", "", 3]["count"] == 6
    assert not any(figure == "Decisions" for figure, _, _ in found)


def test_evaluate_says_when_there_is_nothing_to_try(labelled, tmp_path):
    done = thermogait("evaluate", labelled, *MASKS, "--gallery", "*", status=1, cwd=tmp_path)
    assert "others to try" in done.stderr


def test_a_model_fitted_to_a_site_and_its_walks_needs_no_new_enrolment(site, labelled, clips):
    settings = 'purpose = "Test"\n{}\n[cameras.gate]\nsource = "x"\nmount_height = 1.2\n'
    (site / "site.toml").write_text(settings.format(""))
    words = "--out", site / "own.npz", "--people", 200, "--walks", labelled, *MASKS, "--site", site
    assert "1 camera mount" in thermogait("train", "gait", *words).stderr
    (shipped,) = records("identify", clips["ben"], "--fps", 30, "--site", site)
    (site / "site.toml").write_text(settings.format('gait_model = "own.npz"'))
    (own,) = records("identify", clips["ben"], "--fps", 30, "--site", site)
    assert own["person"] == shipped["person"] == "ben"
    assert own["threshold"] != shipped["threshold"]


def test_training_is_the_same_for_a_seed():
    recipe = training.Recipe(3, 200, [Optics(50, 4, 25)])
    first, again = (training._at_every_heading(recipe, 5).spectra for _ in range(2))
    assert np.array_equal(first, again)
