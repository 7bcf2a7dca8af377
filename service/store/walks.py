"""Enrolled walks: silhouettes as the camera saw them, and a cache of what a model makes of them."""

import dataclasses
import io
import json
import time
from collections import defaultdict

import numpy as np

from thermogait.models.gait.periods import RecordedWalk, disjoint
from thermogait.models.gait.view_model import HEADING_STEP, PARTS, Embedding, ViewModel
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.silhouette import Silhouette
from thermogait.service.store.database import Database
from thermogait.service.store.people import CURRENT


def headings_of(walk: RecordedWalk) -> list[int]:
    """Those of the model's 24 that the walk covers."""
    return sorted({HEADING_STEP * round(p.heading / HEADING_STEP) % 360 for p in walk.periods})


def _pack(walk: RecordedWalk) -> tuple[str, bytes]:
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        times=[seen.time - walk.silhouettes[0].time for seen in walk.silhouettes],
        counts=[len(seen.runs) for seen in walk.silhouettes],
        runs=np.concatenate([seen.runs for seen in walk.silhouettes]),
    )
    return json.dumps(dataclasses.asdict(walk.geometry)), buffer.getvalue()


def _unpack(described: str, packed: bytes) -> RecordedWalk:
    fields = json.loads(described)
    geometry = Geometry(Optics(**fields["optics"]), fields["rows"], fields["columns"])
    with np.load(io.BytesIO(packed)) as stored:
        masks = np.split(stored["runs"], np.cumsum(stored["counts"])[:-1])
        return RecordedWalk(geometry, list(map(Silhouette.of, stored["times"].tolist(), masks)))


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
            json.dumps(headings_of(walk)), *_pack(walk),
        )  # fmt: skip
        self._cache(added.lastrowid, walk)

    def remove_all(self, person_id: str) -> None:
        self._database.run("DELETE FROM walks WHERE person_id = ?", person_id)

    def embeddings(self) -> dict[str, list[Embedding]]:
        """The walks of everyone who may be named, by person id, in the order of enrolment."""
        self._refresh_cache()
        found = defaultdict(list)
        for person_id, headings, paces, vectors in self._database.run(
            "SELECT person_id, embeddings.headings, paces, vectors FROM embeddings"
            " JOIN walks ON walks.id = walk_id JOIN people ON people.id = person_id"
            f" WHERE model = ? AND length(vectors) AND {CURRENT} ORDER BY walk_id",
            self._model.digest, time.time(),
        ):  # fmt: skip
            embedding = Embedding(
                np.frombuffer(vectors, "<f4").reshape(len(headings), len(PARTS), -1),
                np.frombuffer(headings, np.uint8).astype(np.int64),
                np.frombuffer(paces, "<f4").reshape(len(headings), -1),
            )
            found[person_id].append(embedding)
        return found

    def _refresh_cache(self) -> None:
        """A new model needs no new enrolment: it starts again from the silhouettes."""
        stale = "SELECT walk_id FROM embeddings WHERE model != ?"
        for (walk_id,) in self._database.run(stale, self._model.digest).fetchall():
            with self._database.transaction():
                query = "SELECT geometry, silhouettes FROM walks WHERE id = ?"
                if stored := self._database.run(query, walk_id).fetchone():
                    self._cache(walk_id, _unpack(*stored))

    def _cache(self, walk_id: int | None, walk: RecordedWalk) -> None:
        headings = paces = vectors = b""
        if walk.periods:
            embedding = self._model.embed(walk.periods)
            headings = embedding.headings.astype(np.uint8).tobytes()
            paces = embedding.paces.astype("<f4").tobytes()
            vectors = embedding.vectors.astype("<f4").tobytes()
        statement = "INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?, ?)"
        self._database.run(statement, walk_id, self._model.digest, headings, paces, vectors)
