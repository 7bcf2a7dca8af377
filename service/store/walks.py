"""Enrolled walks: silhouettes as the camera saw them, and a cache of what a model makes of them."""

import dataclasses
import hashlib
import io
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermogait.models.gait.periods import Period, cut_periods, disjoint
from thermogait.models.gait.view_model import HEADING_STEP, PARTS, Embedding, ViewModel
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.silhouette import Silhouette
from thermogait.service.store.database import Database
from thermogait.service.store.people import CURRENT


@dataclass(frozen=True)
class RecordedWalk:
    geometry: Geometry
    silhouettes: Sequence[Silhouette]
    periods: Sequence[Period]

    @property
    def headings(self) -> list[int]:
        """Those of the model's 24 that the walk covers."""
        steps = {round(period.heading / HEADING_STEP) for period in self.periods}
        return sorted({HEADING_STEP * step % 360 for step in steps})

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(
            b"".join(seen.runs.tobytes() for seen in self.silhouettes)
        ).hexdigest()

    def pack(self) -> tuple[str, bytes]:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            times=[seen.time - self.silhouettes[0].time for seen in self.silhouettes],
            counts=[len(seen.runs) for seen in self.silhouettes],
            runs=np.concatenate([seen.runs for seen in self.silhouettes]),
        )
        return json.dumps(dataclasses.asdict(self.geometry)), buffer.getvalue()

    @classmethod
    def unpack(cls, described: str, packed: bytes) -> "RecordedWalk":
        fields = json.loads(described)
        geometry = Geometry(Optics(**fields["optics"]), fields["rows"], fields["columns"])
        with np.load(io.BytesIO(packed)) as stored:
            masks = np.split(stored["runs"], np.cumsum(stored["counts"])[:-1])
            silhouettes = list(map(Silhouette.of, stored["times"].tolist(), masks))
        return cls(geometry, silhouettes, cut_periods(silhouettes, geometry))


class Walks:
    def __init__(self, database: Database, model: ViewModel) -> None:
        self._database, self._model = database, model

    def owner(self, walk: RecordedWalk) -> str | None:
        """The id of whoever has this very walk enrolled."""
        query = "SELECT person_id FROM walks WHERE digest = ?"
        found: str | None = self._database.value(query, walk.digest)
        return found

    def add(self, person_id: str, walk: RecordedWalk, basis: str) -> None:
        """Within the caller's transaction."""
        added = self._database.run(
            "INSERT INTO walks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            person_id, basis, time.time(), walk.digest, len(disjoint(walk.periods)),
            json.dumps(walk.headings), *walk.pack(),
        )  # fmt: skip
        self._cache(added.lastrowid, walk)

    def remove_all(self, person_id: str) -> None:
        self._database.run("DELETE FROM walks WHERE person_id = ?", person_id)

    def embeddings(self) -> dict[str, list[Embedding]]:
        """The walks of everyone who may be named, by person id, in the order of enrolment."""
        self._refresh_cache()
        found = defaultdict(list)
        for person_id, headings, vectors in self._database.run(
            "SELECT person_id, embeddings.headings, vectors FROM embeddings"
            " JOIN walks ON walks.id = walk_id JOIN people ON people.id = person_id"
            f" WHERE model = ? AND length(vectors) AND {CURRENT} ORDER BY walk_id",
            self._model.digest, time.time(),
        ):  # fmt: skip
            table = np.frombuffer(vectors, "<f4").reshape(len(headings), len(PARTS), -1)
            found[person_id].append(Embedding(table, np.frombuffer(headings, np.uint8).astype(int)))
        return found

    def _refresh_cache(self) -> None:
        """A new model needs no new enrolment: it starts again from the silhouettes."""
        stale = "SELECT walk_id FROM embeddings WHERE model != ?"
        for (walk_id,) in self._database.run(stale, self._model.digest).fetchall():
            with self._database.transaction():
                query = "SELECT geometry, silhouettes FROM walks WHERE id = ?"
                if stored := self._database.run(query, walk_id).fetchone():
                    self._cache(walk_id, RecordedWalk.unpack(*stored))

    def _cache(self, walk_id: int | None, walk: RecordedWalk) -> None:
        headings = vectors = b""
        if walk.periods:
            embedding = self._model.embed(walk.periods)
            headings = embedding.headings.astype(np.uint8).tobytes()
            vectors = embedding.vectors.astype("<f4").tobytes()
        statement = "INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?)"
        self._database.run(statement, walk_id, self._model.digest, headings, vectors)
