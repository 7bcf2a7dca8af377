"""Local quadratic regression, for samples at uneven times."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.kernel import kernel


@kernel
def local_fit(times: Floats, values: Floats, trust: Floats, reach: float) -> Floats:
    """Value, rate and acceleration of each column of `values` at each time: (3, n, columns).

    Samples weigh by `trust` and by a biweight window of `reach` seconds each way. Near either end
    the window slides inward, so that it always spans as much of the walk as it can.
    """
    count, columns = values.shape
    fitted, moments = np.empty((3, count, columns)), np.empty((3, columns))
    margin = min(0.7 * reach, (times[-1] - times[0]) / 2)
    s0 = s1 = s2 = s3 = s4 = 0.0
    centre = np.inf
    for at in range(count):
        wanted = min(max(times[at], times[0] + margin), times[-1] - margin)
        if wanted != centre:
            centre = wanted
            # The small start keeps the equations solvable with fewer than three samples.
            s0, s1, s2, s3, s4 = 0.0, 0.0, 1e-9, 0.0, 1e-9
            moments[:] = 0.0
            for n in range(count):
                t = times[n] - centre
                if abs(t) < reach:
                    window = 1 - t * t / (reach * reach)
                    w = trust[n] * window * window
                    s0, s1, s2 = s0 + w, s1 + w * t, s2 + w * t * t
                    s3, s4 = s3 + w * t * t * t, s4 + w * t * t * t * t
                    for column in range(columns):
                        y = w * values[n, column]
                        moments[0, column] += y
                        moments[1, column] += y * t
                        moments[2, column] += y * t * t
        c00, c01, c02 = s2 * s4 - s3 * s3, s2 * s3 - s1 * s4, s1 * s3 - s2 * s2
        c11, c12, c22 = s0 * s4 - s2 * s2, s1 * s2 - s0 * s3, s0 * s2 - s1 * s1
        inverse = 1 / (s0 * c00 + s1 * c01 + s2 * c02)
        t = times[at] - centre
        for column in range(columns):
            m0, m1, m2 = moments[0, column], moments[1, column], moments[2, column]
            a = (c00 * m0 + c01 * m1 + c02 * m2) * inverse
            b = (c01 * m0 + c11 * m1 + c12 * m2) * inverse
            c = (c02 * m0 + c12 * m1 + c22 * m2) * inverse
            fitted[0, at, column] = a + t * (b + t * c)
            fitted[1, at, column] = b + 2 * t * c
            fitted[2, at, column] = 2 * c
    return fitted
