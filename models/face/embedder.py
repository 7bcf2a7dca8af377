"""A learnt face model in ONNX with SFace's input, run by OpenCV."""

import threading
from pathlib import Path

import cv2
import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.face.chip import EYES, resized

SIDE = 112
# Such models want the pupils 35.2 pixels apart and 51.6 down, which is this much of a chip.
_WINDOW = np.s_[int(EYES[1]) - 92 : int(EYES[1]) + 108, int(EYES[0]) - 100 : int(EYES[0]) + 100]


class Embedder:
    """Raises cv2.error if the model is not of that kind."""

    def __init__(self, model: Path) -> None:
        self._network = cv2.FaceRecognizerSF.create(str(model), "")
        self._lock = threading.Lock()  # the next gallery is built while this one is in use
        self.embed(np.zeros((224, 208), np.float32))

    def embed(self, chip: Floats) -> Floats:
        grey = np.clip(resized(chip[_WINDOW], (SIDE, SIDE)), 0, 255).astype(np.uint8)
        with self._lock:
            vector = self._network.feature(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)).ravel()
        return np.asarray(vector / (np.linalg.norm(vector) + 1e-9), np.float32)
