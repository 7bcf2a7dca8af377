"""What to tell someone who has just enrolled people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from thermogait.models.face.mix_ups import mix_ups
from thermogait.models.gait.likeness import look_alikes, one_walker
from thermogait.models.gait.view_model import ViewModel
from thermogait.service.face_kit import face_kit
from thermogait.service.site import Site
from thermogait.service.store.database import Database
from thermogait.service.store.faces import Faces
from thermogait.service.store.people import People
from thermogait.service.store.walks import Walks

DIRECTIONS = {
    90: "left to right",
    270: "right to left",
    0: "toward the camera",
    180: "away from it",
}
ENOUGH_WALKS = 2


def advice(site: Site, database: Database, model: ViewModel, names: Sequence[str]) -> Iterator[str]:
    yield from _on_walks(database, model, names, site.settings.false_match_rate)
    known, albums = People(database).names(), Faces(database).albums()
    new = {person for person in albums if known.get(person) in names}
    if new and sum(map(len, albums.values())) > 1:
        for one, other in mix_ups(face_kit(site), albums, new, site.settings.false_match_rate):
            what = f"is taken for {known.get(other)}" if other else "is unlike their others"
            yield (
                f"Warning: a photo of {known[one]} {what}. If it is of someone else, they would "
                "get that name: enrol the right photos with --replace."
            )


def _on_walks(
    database: Database, model: ViewModel, names: Sequence[str], rate: float
) -> Iterator[str]:
    """Which further walks would help these people, and whom they could be taken for."""
    everyone = {person.person_id: person for person in People(database).all()}
    new = [person for person in everyone.values() if person.name in names and person.walks]
    needs = defaultdict(list)
    for person in new:
        wanted = [
            words
            for way, words in DIRECTIONS.items()
            if not any(abs((heading - way + 180) % 360 - 180) <= 30 for heading in person.headings)
        ]
        if person.walks < ENOUGH_WALKS:
            wanted.insert(0, "the same way again")
        if wanted:
            needs["; ".join(wanted)].append(person.name)
    for need, who in needs.items():
        yield f"Further walks would help {', '.join(who)}: {need}."
    walks = Walks(database, model).embeddings() if new else {}
    known = {person_id: own for person_id, own in walks.items() if person_id in everyone}
    for person in new:
        if not one_walker(model, known.get(person.person_id, ())):
            yield (
                f"Warning: {person.name}'s walks seem to be of different people, who would all get "
                "that name. Check the clips, and enrol the right ones with --replace."
            )
    for one, other in look_alikes(model, known, {person.person_id for person in new}, rate):
        yield (
            f"Warning: {everyone[one].name} walks very like {everyone[other].name}, and one may be "
            "taken for the other. If they are one person, erase one; if not, add walks of both."
        )
