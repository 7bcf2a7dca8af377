import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thermogait.drivers import watch
from thermogait.drivers.address import shown
from thermogait.drivers.protocol import Frame, LiveDriver, SourceError

PICTURES = np.random.default_rng(0).integers(0, 255, (2, 32, 32), np.uint8)


class Scripted(LiveDriver):
    """Ten frames a second by a clock of its own, which stands in for the machine's."""

    def __init__(self, pictures, stamps=None):
        self._frames = map(Frame, pictures, stamps or itertools.count(0, 0.1))
        self.now = 0.0

    def monotonic(self):
        return self.now

    def read(self, timeout):
        self.now += 0.1
        return next(self._frames)

    def close(self):
        pass

    def through(self, guard, count):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(watch, "time", self)
            yield from itertools.islice(guard.frames(self), count)


@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=30))
def test_time_rises_steadily_whatever_the_camera_says(stamps):
    frames = Scripted(itertools.cycle(PICTURES), stamps).through(watch.Watch(), len(stamps))
    steps = np.diff([frame.time for frame in frames])
    assert np.all((steps > 0.001) & (steps < 1.11))


def test_a_shutter_click_passes_but_a_frozen_camera_stays_down_until_it_changes():
    guard, (one, other) = watch.Watch(), PICTURES
    assert len(list(Scripted([one] * 31 + [other]).through(guard, 32))) == 32
    for expected in (41, 0):
        passed = []
        with pytest.raises(SourceError, match="repeats one frame"):
            for frame in Scripted(itertools.repeat(one)).through(guard, 99):
                passed.append(frame)
        assert abs(len(passed) - expected) <= (expected > 0)
    assert np.array_equal(next(Scripted([one, one, other]).through(guard, 1)).pixels, other)


@given(
    st.sampled_from(["rtsp://", "RTSP://", "rtsps://", "http://", "rtsp:/", " rtsp://", ""]),
    st.sampled_from(["u:{}@host/a", "host/user=u&password={}&channel=1", "host/a?pwd={}"]),
    st.text("@/#:?%&= ", max_size=4),
)
def test_no_password_is_shown_wherever_it_was_put(scheme, form, odd):
    assert "hunter" not in shown(scheme + form.format(f"hunter{odd}hunter"))
