"""Fields of a dataclass that differ between people, and between one person's days."""

from dataclasses import field, fields
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Traits = TypeVar("Traits", bound="DataclassInstance")


def trait(mean: float | tuple[float, ...], people: float, walks: float = 0.0) -> Any:
    """A normal variable, with its spread between people and between one person's walks."""
    return field(metadata={"mean": np.array(mean), "people": people, "walks": walks})


def draw(kind: type[Traits], rng: np.random.Generator) -> Traits:
    return kind(**{
        each.name: each.metadata["mean"]
        + each.metadata["people"] * rng.standard_normal(each.metadata["mean"].shape).clip(-2.5, 2.5)
        for each in fields(kind)
    })  # fmt: skip


def vary(traits: Traits, rng: np.random.Generator) -> Traits:
    return type(traits)(**{
        each.name: getattr(traits, each.name)
        + each.metadata["walks"] * rng.standard_normal(each.metadata["mean"].shape)
        for each in fields(traits)
    })  # fmt: skip
