"""Evidence to a message and back."""

import math

import numpy as np

from thermogait.models.evidence import Evidence
from thermogait.models.face import chip
from thermogait.models.gait.periods import Period
from thermogait.models.gait.spectrum import SHAPE
from thermogait.models.scene.silhouette import Flaw
from thermogait.service import pictures
from thermogait.service.wire import PeriodHeader, TrackReport

STREAM_START = 3.0  # seconds in which a tracker finds those who are already in view


def pack(camera: str, evidence: Evidence, epoch: float) -> tuple[TrackReport, bytes]:
    """`epoch` is the Unix time at which the evidence's stream began."""
    still = pictures.still(*evidence.still) if evidence.still else b""
    report = TrackReport(
        still=len(still),
        key=evidence.track,
        camera=camera,
        first_seen=epoch + evidence.first_seen,
        last_seen=epoch + evidence.last_seen,
        settled_at=epoch + evidence.settled_at,
        ended=evidence.ended,
        found_in_view=evidence.first_seen < STREAM_START,
        flaw=evidence.flaw,
        zones=list(evidence.zones),
        periods=[PeriodHeader.model_validate(period) for period in evidence.periods],
        faces=[face.eyes_apart for face in evidence.faces],
    )
    spectra = np.array([period.spectrum for period in evidence.periods], "<f4").tobytes()
    return report, b"".join([still, spectra, *(face.chip.tobytes() for face in evidence.faces)])


def unpack(report: TrackReport, payload: bytes, shift: float = 0) -> tuple[Evidence, bytes]:
    """And its still. Raises ValueError if the payload is not what the report says."""
    still, payload = payload[: report.still], payload[report.still :]
    spectra = np.frombuffer(payload, "<f4", len(report.periods) * math.prod(SHAPE))
    chips = np.frombuffer(payload[spectra.nbytes :], np.uint8).reshape(
        len(report.faces), *chip.SHAPE
    )
    spectra, faces = spectra.reshape(-1, *SHAPE), list(map(chip.Face, chips, report.faces))
    periods = [
        Period(**dict(header), spectrum=spectrum)
        for header, spectrum in zip(report.periods, spectra, strict=True)
    ]
    times = report.first_seen + shift, report.last_seen + shift, report.settled_at + shift
    return Evidence(
        report.key, *times, report.ended, periods, Flaw(report.flaw), report.zones, faces
    ), still
