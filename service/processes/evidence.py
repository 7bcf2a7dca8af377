"""Evidence to a message and back."""

import numpy as np

from thermogait.models.evidence import Evidence
from thermogait.models.gait.periods import Period
from thermogait.models.gait.spectrum import SHAPE
from thermogait.models.scene.silhouette import Flaw
from thermogait.service.wire import PeriodHeader, TrackReport


def pack(camera: str, evidence: Evidence, epoch: float) -> tuple[TrackReport, bytes]:
    """`epoch` is the Unix time at which the evidence's stream began."""
    report = TrackReport(
        key=evidence.track,
        camera=camera,
        first_seen=epoch + evidence.first_seen,
        last_seen=epoch + evidence.last_seen,
        settled_at=epoch + evidence.settled_at,
        ended=evidence.ended,
        flaw=evidence.flaw,
        zones=list(evidence.zones),
        periods=[PeriodHeader.model_validate(period) for period in evidence.periods],
    )
    return report, np.array([period.spectrum for period in evidence.periods], "<f4").tobytes()


def unpack(report: TrackReport, payload: bytes) -> Evidence:
    spectra = np.frombuffer(payload, "<f4").reshape(len(report.periods), *SHAPE)
    periods = [
        Period(**dict(header), spectrum=spectrum)
        for header, spectrum in zip(report.periods, spectra, strict=True)
    ]
    times = report.first_seen, report.last_seen, report.settled_at
    return Evidence(report.key, *times, report.ended, periods, Flaw(report.flaw), report.zones)
