"""Where a brick lies in the stack, and what has changed there."""

from typing import NamedTuple

from ..box import Box
from ..lattice import MAX_HEIGHT
from .brick import Brick, BrickKey, key_of
from .channels import Channel

Place = tuple[int, Channel, BrickKey]
"""A brick's address: layer id, channel and key."""


def place_of(layer_id: int, brick: Brick) -> Place:
    return layer_id, brick.channel, key_of(brick.channel, brick.box)


class Change(NamedTuple):
    """Samples of one shown grid, on the terrain's lattice, that may not be as they were."""

    layer_id: int
    channel: Channel
    box: Box

    @property
    def reach(self) -> Box:
        """The samples of the field that the change bears on: for a 2D channel, whole columns."""
        is_flat = self.channel.is_flat
        return Box.over(self.box.rect, -MAX_HEIGHT, MAX_HEIGHT) if is_flat else self.box
