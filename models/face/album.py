"""The best faces of one track."""

from thermogait.models.face.chip import AMPLE_EYES_APART, Face

KEPT = 3


class Album:
    """It is closed before it is judged, since every new set of faces is a new chance of error."""

    def __init__(self) -> None:
        self.faces: list[Face] = []
        self.closed = False

    def add(self, face: Face) -> None:
        self.faces = sorted([*self.faces, face], key=lambda each: -each.eyes_apart)[:KEPT]

    @property
    def ample(self) -> bool:
        """Whether better faces are no longer worth waiting for."""
        return len(self.faces) == KEPT and self.faces[-1].eyes_apart >= AMPLE_EYES_APART
