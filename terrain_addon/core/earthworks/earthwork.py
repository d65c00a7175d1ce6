"""What roads, rivers and pads share as shapes: each plans itself on the ground under it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..generators.shape import Part, Shape, Skeleton, Surroundings
from .strips import STRIP


def _no_strips() -> Array:
    return np.zeros(0, STRIP)


@dataclass(frozen=True, eq=False)
class GradeLine:
    """A road's middle, for the view to mark. It has a row for each step between two stations."""

    ends: Floats  # (n, 2, 3), in voxels
    grades: Floats  # (n,): rise over run, in the world
    is_too_steep: Array  # (n,) bool, as the next two
    is_tunnel: Array
    is_bridge: Array
    limit: float  # the grade that it should keep to


@dataclass(frozen=True, eq=False)
class Course:
    """An earthwork as it was fitted to the ground: all that it gives beside its bricks."""

    digest: str
    paved: Array = field(default_factory=_no_strips)  # strips, with tunnels and bridges
    surfaced: Array = field(default_factory=_no_strips)  # those of them in the open
    water: Array = field(default_factory=_no_strips)  # strips, which point downstream
    channel: Array = field(default_factory=_no_strips)  # those of them in the open
    grade_line: GradeLine | None = None

    def as_arrays(self) -> dict[str, Array]:
        """Return the course and its grade line by the names of their fields, for a file."""
        values = vars(self) | (vars(self.grade_line) if self.grade_line else {})
        return {name: np.asarray(value) for name, value in values.items() if name != "grade_line"}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Course":
        values: Any = {name: a if a.ndim else a.item() for name, a in arrays.items()}
        line = {f.name: values.pop(f.name) for f in fields(GradeLine) if f.name in values}
        return cls(**values, grade_line=GradeLine(**line) if line else None)


class Earthwork:
    """A `Shape` that reads the ground. A subclass sets `digest` and `bounds`, and has `fit`."""

    digest: str
    bounds: Box
    skeleton: Skeleton | None = None
    course: Course | None = None  # as it was last fitted
    _listed: tuple[Surroundings, list[Part]] | None = None

    def fit(self, surroundings: Surroundings) -> tuple[list[Part], Course]:
        """Return the parts, and the course without its digest."""
        raise NotImplementedError

    def digest_in(self, surroundings: Surroundings) -> str:
        """Fit the shape, and hash the keys of its parts, which cover all that they read."""
        parts, course = self.fit(surroundings)
        digest = hashlib.blake2b(self.digest.encode(), digest_size=16)
        for data in (course.paved.tobytes(), course.water.tobytes(), *(p.key for p in parts)):
            digest.update(data)
        self.course = replace(course, digest=digest.hexdigest())
        self._listed = surroundings, parts
        return self.course.digest

    def parts(self, surroundings: Surroundings) -> Iterable[Part]:
        """List the parts, without fitting again straight after `digest_in`."""
        listed, self._listed = self._listed, None
        return listed[1] if listed and listed[0] is surroundings else self.fit(surroundings)[0]


def strips_of(shapes: Sequence[Shape], name: str) -> Array:
    """Join one field of strips, such as "water", from the courses of the earthworks."""
    courses = (shape.course for shape in shapes if isinstance(shape, Earthwork))
    return np.concatenate([_no_strips(), *(getattr(course, name) for course in courses if course)])
