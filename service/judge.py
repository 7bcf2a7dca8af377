"""The site's matcher, and its verdicts in the form that users read."""

import zipfile
from dataclasses import dataclass
from typing import Any

from ulid import ULID

from thermogait.models.evidence import Evidence
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.gait.view_model import SHIPPED, ViewModel
from thermogait.models.matcher import Matcher, Verdict
from thermogait.service.errors import UserError
from thermogait.service.face_kit import face_kit
from thermogait.service.site import Site
from thermogait.service.store.faces import Faces
from thermogait.service.store.people import People
from thermogait.service.store.walks import Walks


def view_model(site: Site | None) -> ViewModel:
    path = site.folder / site.settings.gait_model if site and site.settings.gait_model else SHIPPED
    try:
        return ViewModel.load(path)
    except OSError as error:
        raise UserError(f"Cannot read the gait_model, {path}: {error.strerror}.") from error
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path} is not a gait model of this version. Make one with `thermogait train gait`."
        ) from error


@dataclass(frozen=True)
class Judge:
    """The gallery as it stood at one moment."""

    matcher: Matcher
    names: dict[str, str]  # by person id
    state: tuple[int, int]  # as People.state gave it

    @classmethod
    def of(cls, site: Site, model: ViewModel) -> "Judge":
        with site.database() as database:
            # The state comes first: a change meanwhile then causes one more rebuild, not one fewer.
            state = People(database).state()
            walks = Walks(database, model).embeddings()
            albums = Faces(database).albums()
            names = People(database).names()
        people = {person: Enrolled(each) for person, each in walks.items() if person in names}
        albums = {person: each for person, each in albums.items() if person in names}
        faces = (face_kit(site), albums) if albums else None
        return cls(
            Matcher(model, people, site.settings.false_match_rate, faces=faces), names, state
        )

    def describe(
        self, camera: str | None, evidence: Evidence | None, verdict: Verdict
    ) -> dict[str, Any]:
        """With no evidence, it is of a photo."""
        gait = {"score": _rounded(verdict.gait_score, 2), "periods": verdict.periods}
        face = {"score": _rounded(verdict.face_score, 2), "faces": verdict.faces}
        return {
            "camera": camera,
            "track": evidence.track if evidence else str(ULID()),
            "decision": verdict.decision,
            "person": self.names[verdict.person] if verdict.person else None,
            "person_id": verdict.person,
            "score": _rounded(verdict.score, 2),
            "threshold": _rounded(verdict.threshold, 2),
            "reason": verdict.reason,
            "heading": None if verdict.heading is None else round(verdict.heading, 1) % 360,
            "zones": list(evidence.zones if evidence else ()),
            "evidence": {
                "gait": gait if verdict.periods else None,
                "face": face if verdict.faces else None,
            },
            **times_of(evidence),
        }

    def candidates(self, verdict: Verdict) -> list[dict[str, Any]]:
        return [{"person": self.names[who], "score": round(s, 2)} for who, s in verdict.candidates]


def times_of(evidence: Evidence | None) -> dict[str, float | None]:
    names = ("first_seen", "last_seen", "settled_at")
    return {name: _rounded(getattr(evidence, name, None), 3) for name in names}


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
