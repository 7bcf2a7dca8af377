"""What makes one simulated walker differ from another, and from themselves on another walk.

Lengths are shares of stature and angles are degrees, unless a comment says otherwise.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.synthetic.traits import draw, trait, vary


@dataclass(frozen=True)
class Build:
    stature: float = trait(1.70, 0.08)  # metres
    weight: float = trait(0, 1, 0.05)  # standard deviations, like the next
    femininity: float = trait(0, 1)
    hip_height: float = trait(0.515, 0.013)
    thigh_share: float = trait(0.51, 0.012)  # of the leg above the ankle
    shoulder_height: float = trait(0.805, 0.008, 0.002)
    shoulder_width: float = trait(0.098, 0.006)
    shoulder_drop: float = trait(0.018, 0.007, 0.002)
    arm_length: float = trait(0.335, 0.012)
    foot_length: float = trait(0.155, 0.009, 0.002)
    head_size: float = trait(1, 0.05)
    head_shape: Floats = trait((1, 1, 1), 0.04)
    # Seat, waist, belly, chest and upper back: each one's depth, width and forward shift.
    depths: Floats = trait((0.066, 0.060, 0.061, 0.066, 0.050), 0.004, 0.0015)
    widths: Floats = trait((0.098, 0.086, 0.085, 0.090, 0.088), 0.004, 0.0015)
    shifts: Floats = trait((-0.010, 0.002, 0.005, 0.002, -0.010), 0.004, 0.001)
    # Radii at the thigh, knee, calf and ankle; at the shoulder, elbow, wrist and hand.
    leg_radii: Floats = trait((0.052, 0.034, 0.034, 0.021), 0.0025)
    arm_radii: Floats = trait((0.030, 0.024, 0.016, 0.020), 0.0015)


@dataclass(frozen=True)
class Gait:
    """Joint angles are ten samples of one period, from the heel's strike."""

    period: float = trait(1.08, 0.065, 0.03)  # seconds
    stride: float = trait(1.06, 0.09, 0.04)  # factor on the legs' swing
    thigh: Floats = trait((23, 19, 10, 0, -9, -17, -12, 7, 21, 25), 1.6, 0.6)
    knee: Floats = trait((4, 16, 17, 10, 6, 12, 37, 61, 52, 18), 3, 1)
    foot: Floats = trait((20, 2, 0, -1, -6, -20, -56, -50, -20, 8), 3.5, 1.5)
    crouch: float = trait(0, 2.5, 0.6)
    knee_lift: float = trait(1, 0.08, 0.02)
    limp: Floats = trait((0, 0, 0), 1.2, 0.4)  # left less right, at the thigh, knee and foot
    toe_out: float = trait(8, 6, 1)
    step_width: float = trait(0.028, 0.009, 0.003)
    knee_width: float = trait(0.044, 0.006, 0.001)
    stoop: float = trait(2, 2.8, 0.9)
    hunch: float = trait(0.012, 0.009, 0.003)  # head ahead of the shoulders
    nod: float = trait(5, 5, 5)
    glance: float = trait(0, 3, 10)
    list_left: float = trait(0, 1, 0.4)
    sway: float = trait(0.011, 0.004, 0.001)
    roll: float = trait(1, 1, 0.3)
    twist: float = trait(5, 2.5, 1)
    arm_swing: float = trait(15, 6, 2.5)
    arm_bias: float = trait(0, 0.22, 0.08)  # share by which the left arm swings more
    arm_rest: float = trait(-3, 4, 1.5)
    arm_lag: float = trait(0.02, 0.03, 0.01)  # periods
    arm_spread: float = trait(8, 3, 1)
    elbow: float = trait(22, 7, 2.5)
    elbow_swing: float = trait(12, 5, 2.5)
    forearm_in: float = trait(3, 6, 2)


@dataclass(frozen=True)
class Outfit:
    """A trait that must be positive to show, such as `skirt`, is absent for most people."""

    bulk: float = trait(0.005, 0.006, 0.001)  # of a jumper or jacket, on trunk and arms alike
    looseness: float = trait(0.003, 0.003, 0.001)
    collar: float = trait(0.002, 0.005, 0.001)
    hem: float = trait(0.49, 0.035, 0.006)  # height at which the top ends
    flare: float = trait(0.004, 0.005, 0.002)
    sleeves: float = trait(0.002, 0.003, 0.0005)
    trousers: Floats = trait((0.003, 0.007, 0.005, 0.011), 0.002, 0.0007)
    bagginess: float = trait(1, 0.6, 0.05)
    skirt: float = trait(-1.2, 1)
    hair: float = trait(0.004, 0.003, 0.0005)
    hair_length: float = trait(-0.02, 0.05, 0.003)
    bun: float = trait(-0.02, 0.022, 0.001)
    sole: float = trait(0.018, 0.003)

    @property
    def on_trunk(self) -> float:
        return max(self.bulk, 0) + max(self.looseness, 0)

    @property
    def on_arms(self) -> float:
        return max(self.bulk, 0) + max(self.sleeves, 0)


class Bag(Enum):
    BACKPACK = auto()
    SHOULDER = auto()
    HAND = auto()


@dataclass(frozen=True)
class Walker:
    build: Build
    gait: Gait
    outfit: Outfit
    bag: Bag | None = None
    bag_shape: tuple[float, float, float] = (0.5, 0.5, 0.5)  # size, height and side, each 0 to 1

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Walker":
        return cls(draw(Build, rng), draw(Gait, rng), draw(Outfit, rng))

    def again(self, rng: np.random.Generator) -> "Walker":
        """The same person in the same clothes, on another walk."""
        varied = vary(self.build, rng), vary(self.gait, rng), vary(self.outfit, rng)
        return Walker(*varied, self.bag, self.bag_shape)

    def at_pace(self, pace: float) -> "Walker":
        """At about this factor on their usual speed, by quicker and longer steps alike."""
        gait = self.gait
        gait = replace(
            gait,
            period=gait.period * pace**-0.55,
            stride=gait.stride * pace**0.45,
            arm_swing=gait.arm_swing * pace,
            elbow_swing=gait.elbow_swing * pace,
            stoop=gait.stoop + 4 * (pace - 1),
        )
        return replace(self, gait=gait)

    def with_bag(self, rng: np.random.Generator) -> "Walker":
        bag = (Bag.BACKPACK, Bag.BACKPACK, Bag.SHOULDER, Bag.HAND)[rng.integers(4)]
        size, height, side = rng.random(3).tolist()
        stoop = self.gait.stoop + (3 * size if bag is Bag.BACKPACK else 0)
        gait = replace(self.gait, stoop=stoop)
        return replace(self, gait=gait, bag=bag, bag_shape=(size, height, side))

    def in_other_clothes(self, rng: np.random.Generator) -> "Walker":
        own = self.outfit
        other = replace(draw(Outfit, rng), hair=own.hair, hair_length=own.hair_length, bun=own.bun)
        return replace(self, outfit=other)

    def in_coat(self, rng: np.random.Generator) -> "Walker":
        coat = replace(
            self.outfit,
            bulk=rng.uniform(0.008, 0.016),
            hem=rng.uniform(0.28, 0.45),
            flare=rng.uniform(0.005, 0.02),
        )
        return replace(self, outfit=coat)
