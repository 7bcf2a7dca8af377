"""Poses a walker: joint angles from the phase of the gait, then flesh and clothes on the joints.

The figure is one unit tall, stands on the ground at the origin, and faces along its first axis.
"""

import math
from typing import NamedTuple

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.synthetic.figure import Figure, Surface
from thermogait.models.synthetic.walker import Bag, Walker

FORWARD, LEFT, UP = np.eye(3)
ANKLE_HEIGHT = 0.045
TRUNK_LEVELS = np.array([0.0, 0.28, 0.5, 0.75, 0.98])  # from the hips to the shoulders


class Leg(NamedTuple):
    hip: Floats
    knee: Floats
    ankle: Floats
    heel: Floats
    toe: Floats


def pose(walker: Walker, phase: Floats, effort: Floats | float = 1.0) -> Figure:
    """The walker at each phase, counted in periods. With no `effort` they stand still."""
    figure, effort = Figure(len(phase)), np.broadcast_to(effort, phase.shape)
    legs = [_leg(walker, phase, effort, side) for side in (1, -1)]
    # The lower foot is on the ground, which makes the body bob.
    lowest = np.min([end[:, 2] for leg in legs for end in (leg.heel, leg.toe)], axis=0)
    pelvis = np.outer(walker.outfit.sole - lowest, UP)
    shift = np.outer(walker.gait.sway * effort * np.sin(2 * np.pi * phase), LEFT)
    legs = [
        Leg(*(joint + pelvis + share * shift for joint, share in zip(leg, _SWAYED, strict=True)))
        for leg in legs
    ]
    for leg in legs:
        _dress_leg(figure, walker, leg)
    spine = _trunk(figure, walker, pelvis + shift, phase, effort)
    _hem(figure, walker, spine, legs)
    _head(figure, walker, spine[-1])
    hands = [_arm(figure, walker, spine[-1], phase, effort, side) for side in (1, -1)]
    _bag(figure, walker, spine, hands)
    return figure


_SWAYED = (1, 0.5, 0, 0, 0)  # how much of the pelvis's sway each joint of a leg follows


def walking_speed(walker: Walker) -> float:
    """Metres a second at which the standing foot stays put on the ground."""
    stance = _leg(walker, np.array([0.1, 0.4]), np.ones(2), 1).ankle[:, 0]
    return float((stance[0] - stance[1]) / 0.3 * walker.build.stature / walker.gait.period)


def _cycle(samples: Floats, phase: Floats) -> Floats:
    """The smooth periodic curve through evenly spaced samples, in radians."""
    terms = np.fft.rfft(samples)[:-1] / len(samples)
    terms[1:] *= 2
    waves = np.exp(2j * np.pi * np.outer(phase, np.arange(len(terms))))
    return np.radians((waves @ terms).real)


def _hanging(length: float, forward: Floats, leftward: Floats | float = 0.0) -> Floats:
    """A segment that hangs down, swung by these angles."""
    segment = np.empty((len(forward), 3))
    segment[:, 0], segment[:, 1], segment[:, 2] = np.sin(forward), leftward, -np.cos(forward)
    return length * segment


def _leg(walker: Walker, phase: Floats, effort: Floats, side: int) -> Leg:
    """Joints relative to the pelvis; `side` is 1 for the left leg."""
    build, gait = walker.build, walker.gait
    phase = phase + (side < 0) / 2
    limp, crouch = np.radians(side * gait.limp / 2), math.radians(gait.crouch)
    thigh = effort * (gait.stride * _cycle(gait.thigh, phase) + limp[0]) + crouch / 2
    bend = effort * (gait.knee_lift * gait.stride**0.4 * _cycle(gait.knee, phase) + limp[1])
    pitch = effort * (gait.stride**0.7 * _cycle(gait.foot, phase) + limp[2])

    length = build.hip_height - ANKLE_HEIGHT
    hip = np.outer(0.03 * thigh, FORWARD) + side * 0.048 * LEFT
    knee = hip + _hanging(length * build.thigh_share, thigh)
    ankle = knee + _hanging(length * (1 - build.thigh_share), thigh - np.maximum(bend + crouch, 0))
    knee[:, 1], ankle[:, 1] = side * gait.knee_width, side * gait.step_width
    sole = ankle + _hanging(ANKLE_HEIGHT - 0.018, pitch)
    along = _hanging(1, pitch + np.pi / 2, side * math.radians(gait.toe_out))
    foot = build.foot_length - 0.036
    return Leg(hip, knee, ankle, sole - 0.17 * foot * along, sole + 0.83 * foot * along)


def _dress_leg(figure: Figure, walker: Walker, leg: Leg) -> None:
    build, outfit = walker.build, walker.outfit
    radii = build.leg_radii * (1 + build.weight * np.array([0.08, 0.05, 0.06, 0.03]))
    bare = outfit.skirt > 0
    if not bare:
        radii = radii + np.maximum(outfit.trousers * outfit.bagginess, 0)
    calf = 0.68 * leg.knee + 0.32 * leg.ankle - 0.005 * FORWARD
    figure.chain(
        Surface.SKIN if bare else Surface.TROUSERS,
        (leg.hip - 0.02 * UP, radii[0]),
        (leg.knee, radii[1]),
        (calf, radii[2]),
        (leg.ankle + 0.01 * UP, radii[3]),
    )
    shoe = (0.02, 0.026, outfit.sole)
    figure.chain(Surface.SHOES, (leg.heel, shoe), (leg.toe, shoe), (leg.ankle, 0.02))


def _trunk(
    figure: Figure, walker: Walker, pelvis: Floats, phase: Floats, effort: Floats
) -> list[Floats]:
    """Returns points of the spine, from the seat to the shoulders."""
    build, gait = walker.build, walker.gait
    stoop = np.radians(gait.stoop + 0.7 * effort * np.cos(4 * np.pi * phase))
    roll = np.radians(gait.list_left + gait.roll * effort * np.sin(2 * np.pi * phase))
    axis = -_hanging(build.shoulder_height - build.hip_height, -stoop, -roll)
    heavy, feminine = build.weight, build.femininity
    padding = walker.outfit.on_trunk * np.array([0.5, 1.3, 1.3, 1, 0.7])
    depths = build.depths + padding + heavy * np.array([5, 7, 8, 5, 3]) / 1000
    widths = build.widths + padding + heavy * np.array([5, 7, 7, 5, 3]) / 1000
    depths += feminine * np.array([2, -2, -2, 2, -2]) / 1000
    widths += feminine * np.array([4, -2, -4, -3, -3]) / 1000
    shifts = build.shifts + heavy * np.array([0, 3, 4, 1, 0]) / 1000
    spine = [pelvis + level * axis for level in TRUNK_LEVELS]
    figure.chain(
        Surface.TOP,
        *(
            (point + shift * FORWARD, (depth, width, 0.035))
            for point, shift, depth, width in zip(spine, shifts, depths, widths, strict=True)
        ),
    )
    return spine


def _hem(figure: Figure, walker: Walker, spine: list[Floats], legs: list[Leg]) -> None:
    """The lower edge of a top, a coat or a skirt, which the thighs push about."""
    build, outfit = walker.build, walker.outfit
    height = min(outfit.hem, 0.36 - 0.1 * outfit.skirt) if outfit.skirt > 0 else outfit.hem
    drop = build.hip_height - height
    share = np.clip(drop / 0.24, 0, 1)
    left, right = (leg.hip + share * (leg.knee - leg.hip) for leg in legs)
    centre = (left + right) / 2
    centre[:, 2] = spine[0][:, 2] - drop
    slack = 0.7 * outfit.on_trunk + max(outfit.flare, 0) + 0.005 * build.weight
    radii = np.empty_like(centre)
    radii[:] = 0.064 + slack, 0.096 + slack, 0.008
    radii[:, 0] = np.maximum(radii[:, 0], abs(left - right)[:, 0] / 2 + 0.042 + slack / 2)
    figure.chain(Surface.TOP, (spine[1], (0.055 + slack / 2, 0.08, 0.03)), (centre, radii))


def _head(figure: Figure, walker: Walker, shoulders: Floats) -> None:
    build, gait, outfit = walker.build, walker.gait, walker.outfit
    nod, glance = math.radians(gait.nod), math.radians(gait.glance)
    facing = np.array([math.cos(glance), math.sin(glance), -nod])
    skull = build.head_size * build.head_shape * (0.054, 0.045, 0.05)
    rise = 1 - build.shoulder_height - skull[2]
    ahead = gait.hunch + rise * (math.radians(gait.stoop) + nod / 2)
    crown = shoulders + rise * UP + ahead * FORWARD
    chin = crown + build.head_size * (0.024 * facing - 0.056 * UP - 0.056 * nod * FORWARD)
    neck = 0.031 + 0.002 * (build.weight - build.femininity)
    collar = shoulders + 0.035 * UP - 0.008 * FORWARD
    yoke = (shoulders - 0.01 * FORWARD, (0.045, 0.085, 0.02))
    figure.chain(Surface.TOP, yoke, (collar, 0.034 + outfit.collar + outfit.on_arms / 2))
    figure.chain(Surface.SKIN, (collar, neck), (crown - 0.03 * UP - 0.008 * facing, neck))
    figure.chain(Surface.SKIN, (crown, 0.95 * skull), (chin, 0.027 * build.head_size))
    hair = (crown - 0.005 * facing, skull + max(outfit.hair, 0))
    length = outfit.hair_length + 0.03 * build.femininity
    tail = [(crown - (0.03 + length) * UP - 0.03 * facing, (0.03, 0.048, 0.02))] * int(length > 0)
    figure.chain(Surface.HAIR, hair, *tail)
    if outfit.bun > 0:
        figure.chain(Surface.HAIR, (crown - 0.06 * facing, 0.012 + outfit.bun / 2))


def _arm(
    figure: Figure, walker: Walker, shoulders: Floats, phase: Floats, effort: Floats, side: int
) -> Floats:
    """Returns where the hand is."""
    build, gait = walker.build, walker.gait
    wave = -side * effort * np.cos(2 * np.pi * (phase - gait.arm_lag))
    laden = walker.bag in (Bag.HAND, Bag.SHOULDER) and side == _bag_side(walker)
    swing = wave * (0.35 if laden else 1 + side * gait.arm_bias)
    upper = np.radians(gait.arm_rest + max(gait.arm_swing, 2) * swing)
    lower = upper + np.radians(np.maximum(gait.elbow + gait.elbow_swing * swing, 0))
    spread = side * math.radians(gait.arm_spread + build.weight + 200 * walker.outfit.on_trunk)
    width = build.shoulder_width + 0.003 * (build.weight - build.femininity)
    twist = np.outer(width * math.radians(gait.twist) * wave, FORWARD)
    shoulder = shoulders + side * width * LEFT + twist - build.shoulder_drop * UP - 0.008 * FORWARD
    elbow = shoulder + _hanging(0.53 * build.arm_length, upper, spread)
    forearm = _hanging(1, lower, spread - side * math.radians(gait.forearm_in) * (1 + swing))
    wrist = elbow + 0.45 * build.arm_length * forearm
    hand: Floats = wrist + 0.055 * forearm
    radii = build.arm_radii * (1 + 0.06 * build.weight)
    sleeve = walker.outfit.on_arms
    figure.chain(
        Surface.TOP,
        (shoulders + 0.015 * UP - 0.008 * FORWARD, 0.03),
        (shoulder, radii[0] + 0.7 * sleeve),
        (elbow, radii[1] + sleeve),
        (wrist, radii[2] + 0.7 * sleeve),
    )
    figure.chain(Surface.SKIN, (wrist, radii[2]), (hand, radii[3]))
    return hand


def _bag_side(walker: Walker) -> int:
    return 1 if walker.bag_shape[2] < 0.5 else -1


def _bag(figure: Figure, walker: Walker, spine: list[Floats], hands: list[Floats]) -> None:
    size, height, other = walker.bag_shape
    side = _bag_side(walker)
    if walker.bag is Bag.BACKPACK:
        depth = 0.025 + 0.035 * size
        behind = (0.055 + 0.006 * walker.build.weight + 0.7 * depth) * FORWARD
        top = spine[4] - 0.8 * behind - (0.02 + 0.06 * height) * UP
        bottom = top - (0.1 + 0.1 * other) * UP - 0.25 * behind
        figure.chain(Surface.BAG, (top, (0.7 * depth, 0.06, 0.035)), (bottom, (depth, 0.085, 0.04)))
    elif walker.bag is not None:
        if walker.bag is Bag.HAND:
            top = hands[side < 0] - 0.04 * UP
        else:
            top = spine[1] + side * 0.12 * LEFT + (0.04 - 0.12 * height) * UP - 0.03 * FORWARD
        radii = (0.06 + 0.05 * size, 0.025, 0.015)
        figure.chain(Surface.BAG, (top, radii), (top - (0.08 + 0.08 * size) * UP, radii))
