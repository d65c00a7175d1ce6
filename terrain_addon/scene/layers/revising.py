"""The frame of every operator that changes the stack: plan, rebuild, and only then write."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import bpy

from ...core.edits.layer import LayerInfo
from ...core.edits.stack import Edits
from ...core.errors import KarstError
from ...core.generators.shape import Shape
from ...core.reliefs.recipe import ReliefRecipe
from ...core.revising.rebuild import Rebuild
from ...core.steps import Steps
from ..runtime.terrain import terrain_of
from .entries import Row, arranged, rows_of
from .refresh import take_over
from .tracking import catch_up, paused
from .watch import watch_of


class Revision:
    """A planned change to a terrain's list and stack.

    Change `rows` and `infos`, run `rebuild`, which can be dropped at any step, and then make the
    same change to the entries inside `with revision:`.
    """

    def __init__(self, root: bpy.types.Object) -> None:
        catch_up()
        self.root, self.terrain = root, terrain_of(root)
        self.terrain.check_editable()
        self.rows: list[Row] = rows_of(root)
        self.infos: list[LayerInfo] = list(self.terrain.field.edits.infos)
        self.result: Edits = self.terrain.field.edits.fork()
        self.makings = watch_of(root).makings
        self._pause = paused()

    def layers_of(self, keys: Iterable[str]) -> list[LayerInfo]:
        wanted = set(keys)
        return [info for info in self.infos if info.entry in wanted]

    def put(self, infos: Sequence[LayerInfo]) -> None:
        """Replace the stored layers that have these ids, and add the others."""
        self.infos = list({info.id: info for info in (*self.infos, *infos)}.values())

    def rebuild(
        self,
        shapes: Mapping[int, Shape] | None = None,
        reliefs: Mapping[int, ReliefRecipe] | None = None,
    ) -> Steps:
        """Work out the stack, with new `shapes` or `reliefs` for some layers. Raises KarstError."""
        watch, shapes = watch_of(self.root), shapes or {}
        makings = replace(watch.makings, shapes={**watch.makings.shapes, **shapes}, problems={})
        makings.reliefs = {**makings.reliefs, **(reliefs or {})}
        wanted = arranged(self.rows, self.infos, watch.deleted)
        rebuild = Rebuild(self.terrain.field, makings, wanted, shapes.keys())
        yield from rebuild.steps()
        self.result, self.makings = rebuild.edits, makings

    def check_made(self, layer_id: int, name: str) -> None:
        if problem := self.makings.problems.get(layer_id):
            raise KarstError(f"'{name}': {problem}")

    def __enter__(self) -> "Revision":
        self._pause.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        watch = watch_of(self.root)
        try:
            if kind is None:
                watch.makings = self.makings
                take_over(terrain_of(self.root), self.result)
        finally:
            watch.has_news = watch.needs_scan = True
            self._pause.__exit__(None, None, None)
