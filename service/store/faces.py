"""Enrolled faces: grey crops with a margin, from which any model can start again."""

import hashlib
import time
from collections import defaultdict

import cv2
import numpy as np

from thermogait.models.face.chip import Face
from thermogait.service.pictures import encoded
from thermogait.service.store.database import Database
from thermogait.service.store.people import CURRENT


def _digest(face: Face) -> str:
    return hashlib.sha256(face.chip.tobytes()).hexdigest()


class Faces:
    """Methods that write do so within the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def owner(self, face: Face) -> str | None:
        """The id of whoever has this very picture enrolled."""
        query = "SELECT person_id FROM faces WHERE digest = ?"
        found: str | None = self._database.value(query, _digest(face))
        return found

    def count(self, person_id: str) -> int:
        return int(
            self._database.value("SELECT count(*) FROM faces WHERE person_id = ?", person_id)
        )

    def add(self, person_id: str, face: Face, basis: str) -> None:
        self._database.run(
            "INSERT INTO faces VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            person_id, basis, time.time(), _digest(face), face.eyes_apart,
            encoded(face.chip, ".png"),
        )  # fmt: skip

    def remove_all(self, person_id: str) -> None:
        self._database.run("DELETE FROM faces WHERE person_id = ?", person_id)

    def albums(self) -> dict[str, list[Face]]:
        """Of everyone who may be named, by person id."""
        found = defaultdict(list)
        for person_id, eyes_apart, png in self._database.run(
            "SELECT person_id, eyes_apart, chip FROM faces JOIN people ON people.id = person_id"
            f" WHERE {CURRENT} ORDER BY faces.id",
            time.time(),
        ):
            chip = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
            found[person_id].append(Face(np.asarray(chip, np.uint8), eyes_apart))
        return found
