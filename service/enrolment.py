"""From recordings of one person to their entry in the gallery."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from thermogait.models.gait.likeness import one_walker
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.tracker import Passage
from thermogait.service.errors import UserError
from thermogait.service.recording import Recording
from thermogait.service.store.database import Database
from thermogait.service.store.people import People
from thermogait.service.store.walks import RecordedWalk, Walks

TOGETHER = 0.5  # seconds for which two tracks are in view at once before they are two people


def walks_in(recording: Recording, model: ViewModel) -> list[RecordedWalk]:
    """The walks of the one person whom the recording shows."""
    passages = recording.passages()
    walked = [passage for passage in passages if passage.periods]
    for one, other in itertools.permutations(passages, 2):
        if _area(one) >= _area(other) and _together(one, other):
            raise UserError(
                f"{recording.source}: it shows two walkers at once, from "
                f"{max(one.track.first_seen, other.track.first_seen):.1f} s. Use a clip of one."
            )
    if not walked:
        why = f"no whole gait period ({passages[0].flaw})" if passages else "nobody"
        raise UserError(
            f"{recording.source}: it shows {why}. "
            "The whole body must be in view for two steps or more."
        )
    if not one_walker(model, [model.embed(passage.periods) for passage in walked]):
        raise UserError(
            f"{recording.source}: its {len(walked)} walks seem to be of different people. "
            "Use a clip of one, or cut it into single walks."
        )
    return [
        RecordedWalk(p.cutter.geometry, [s for s in p.silhouettes if not s.flaw], p.periods)
        for p in walked
    ]


def _together(walker: Passage, other: Passage) -> bool:
    """Whether the other, if big enough to be more than a patch of noise, shares the view."""
    start = max(walker.track.first_seen, other.track.first_seen)
    end = min(walker.track.latest.time, other.track.latest.time)
    return end - start >= TOGETHER and _area(other) > _area(walker) / (8 if other.periods else 2)


def _area(passage: Passage) -> float:
    return sum(seen.area for seen in passage.silhouettes) / len(passage.silhouettes)


@dataclass(frozen=True)
class Terms:
    basis: str
    expires_at: float | None = None
    replace: bool = False


def enroll(
    database: Database, model: ViewModel, name: str, recorded: Sequence[RecordedWalk], terms: Terms
) -> int:
    """Store all of the walks or none; returns how many of them were new."""
    people, walks, added = People(database), Walks(database, model), 0
    with database.transaction():
        person_id = people.find(name)
        if person_id is None:
            for other in people.names().values():
                if other.casefold() == name.casefold():
                    raise UserError(
                        f"{other} is enrolled, and {name} differs only in case. "
                        "Use that spelling to add to them, or another name for someone else."
                    )
            person_id = people.add(name)
        if terms.replace:
            walks.remove_all(person_id)
        if terms.expires_at is not None:
            people.set_expiry(person_id, terms.expires_at)
        for walk in recorded:
            owner = walks.owner(walk)
            if owner is None:
                walks.add(person_id, walk, terms.basis)
                added += 1
            elif owner != person_id:
                raise UserError(
                    f"{name} was not enrolled: one of these walks is already enrolled as "
                    f"{people.names()[owner]}."
                )
        people.mark_changed()
    return added
