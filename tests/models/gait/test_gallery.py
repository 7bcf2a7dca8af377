import numpy as np

from support import LEVEL
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.gait import gallery, training
from thermogait.models.gait.view_model import SHIPPED, ViewModel
from thermogait.models.spread import in_turn
from thermogait.models.synthetic.population import Shot


def test_best_scores_agree_with_numpy():
    rng = np.random.default_rng(0)
    seen, templates = (rng.normal(0, 0.2, (n, 4, 32)).astype(np.float32) for n in (3, 20))
    groups, owners, spreads = (
        rng.integers(0, 3, 20),
        np.arange(20) // 4,
        np.float32([0.3, 0.4, 0.5]),
    )
    ours, theirs = (np.sum(v**2, axis=2) + gallery.SOFTENING for v in (seen[groups], templates))
    expected = 2 * np.sqrt(ours * theirs) / (1 + gallery.SOFTENING)
    each = np.log(expected / np.sum((seen[groups] - templates) ** 2, axis=2)).sum(axis=1)
    scores = np.empty(5, np.float32)
    gallery.best_scores(seen, templates, theirs.prod(axis=1), spreads, groups, owners, scores)
    assert np.allclose(scores, (each / spreads[groups]).reshape(5, 4).max(axis=1), atol=1e-2)


def test_the_shipped_model_is_small():
    assert SHIPPED.stat().st_size < 10_000_000


def test_training_gives_a_model_that_loads_identifies_and_is_calibrated(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "TEAM_VIEWS", (90, 0))
    path = tmp_path / "model.npz"
    path.write_bytes(training.train(training.Recipe(7, 120), in_turn).to_bytes())
    model = ViewModel.load(path)
    assert model.near_floor > model.far_floors.mean()
    subjects, shot = [Subject(number) for number in range(10)], Shot(LEVEL, 6)
    first, second = (
        [model.embed(s.straight(shot, 90).periods) for s in subjects] for _ in range(2)
    )
    enrolled = gallery.Gallery(model, [gallery.Enrolled([walk]) for walk in first])
    assert sum(enrolled.score(w).of_walk()[0].argmax() == n for n, w in enumerate(second)) >= 9
    assert model.strangers[1, 1] > model.strangers[0, 1]  # more people, luckier strangers
    assert model.to_bytes() == path.read_bytes()
