"""One pass, reported by two copies of an edge.

When Nomad moves an edge, the old one may run on, out of its reach. Neither copy is made the owner
of a camera, since then what only the other saw would be lost. The first to report is believed.
"""

from thermogait.models.evidence import LINGERING, Evidence
from thermogait.service.store.database import Database
from thermogait.service.wire import TrackReport

TOGETHER = 1.0  # seconds between two copies' first sight of one walker, clocks' errors included


def is_twin(database: Database, instance: str, report: TrackReport, evidence: Evidence) -> bool:
    """Each track of one copy stands for at most one of another, so companions all count."""
    with database.transaction():
        if known := database.run(
            "SELECT original FROM edge_tracks WHERE track = ?", report.key
        ).fetchone():
            return known[0] is not None
        # A copy that has just started finds someone in the middle of a pass that the other has had.
        original = database.value(
            """
            SELECT track FROM edge_tracks AS theirs
            WHERE camera = ?1 AND last_seen > ?3 - ?7 AND instance != ?2 AND original IS NULL
            AND (abs(first_seen - ?3) < ?6 OR (?5 AND first_seen < ?3)
                OR (found_in_view AND first_seen BETWEEN ?3 AND ?4 + ?6))
            AND NOT EXISTS (
                SELECT 1 FROM edge_tracks WHERE original = theirs.track AND instance = ?2
            )
            ORDER BY abs(first_seen - ?3) LIMIT 1
            """,
            report.camera, instance, evidence.first_seen, evidence.last_seen, report.found_in_view,
            TOGETHER, LINGERING / 2,
        )  # fmt: skip
        database.run(
            "INSERT INTO edge_tracks VALUES (?, ?, ?, ?, ?, ?, ?)",
            report.key, report.camera, instance, evidence.first_seen, evidence.last_seen,
            report.found_in_view, original,
        )  # fmt: skip
        return original is not None
