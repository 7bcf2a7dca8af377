"""What is held, in forms that people can take away."""

import csv
import dataclasses
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from thermogait.service.store.audit import Audit
from thermogait.service.store.database import Database
from thermogait.service.store.events import Event, EventLog, kind_of
from thermogait.service.store.people import People
from thermogait.service.store.search import Search, find_all

EVENT_COLUMNS = (
    "sequence", "time", "type", "camera", "person", "score", "threshold", "reason", "heading",
    "zones", "review", "held",
)  # fmt: skip
FORMULA_STARTS = tuple("=+-@\t\r\uff1d\uff0b\uff0d\uff20")
CHUNK = 2**16  # characters


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """With the mark by which Excel knows UTF-8, and no text that it would take for a formula."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    for row in rows:
        cells = map(row.get, columns)
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
            for cell in cells
        )
        if buffer.tell() > CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def event_row(event: Event) -> dict[str, Any]:
    data = event["data"]
    own = {"sequence": int(event["sequence"]), "type": kind_of(event)}
    return {**data, **event, **own, "zones": " ".join(data.get("zones", ()))}


def export_person(database: Database, actor: str, person_id: str, file: IO[bytes]) -> None:
    """A zip archive of everything that is held on them."""
    Audit(database).note(actor, "export", person_id)
    with (
        database.transaction(write=False),
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):

        def write(name: str, value: object) -> None:
            archive.writestr(name, json.dumps(value, indent=1, ensure_ascii=False))

        (person,) = (each for each in People(database).all() if each.person_id == person_id)
        write("person.json", dataclasses.asdict(person))
        write("audit.json", list(Audit(database).all(person_id)))
        write("events.json", events := list(find_all(database, Search(person_id=person_id))))
        for sequence in (int(event["sequence"]) for event in events if event["still"]):
            archive.writestr(f"stills/{sequence}.jpg", EventLog(database).still(sequence) or b"")
        for number, chip in database.run(
            "SELECT id, chip FROM faces WHERE person_id = ?", person_id
        ):
            archive.writestr(f"faces/{number}.png", chip)
        query = "SELECT id, geometry, silhouettes FROM walks WHERE person_id = ?"
        for number, geometry, silhouettes in database.run(query, person_id):
            archive.writestr(f"walks/{number}.json", geometry)
            archive.writestr(f"walks/{number}.npz", silhouettes)
