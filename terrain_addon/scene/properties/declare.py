"""Declaring the properties of groups and operators, so that mypy knows the types of their values.

    class KarstPin(bpy.types.PropertyGroup):
        signal = "setting_changed"
        size = declare.length("Size", "From west to east", min=0)

Blender wants a call of `bpy.props` as an annotation, where a type checker wants a type. So each
function here claims to return the value's type, and its result writes that annotation itself.
Keywords go to `bpy.props`, except for these:

- `once`: an operator does not remember the value for its next call.
- `hidden`: no panel shows the property.
- `signal`: the listener that hears of a change, or None. Left out, it is the `signal` of the class
  that declares the property, but hidden properties, groups and lists then signal nothing.
"""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeVar, cast

import bpy

T = TypeVar("T")
Item = TypeVar("Item", covariant=True)

listeners: dict[str, Callable[[Any], Any]] = {}
"""What answers each signal. scene/events.py fills it, so that groups import no run-time code."""


class Items(Protocol[Item]):
    """The value of a collection property."""

    def __iter__(self) -> Iterator[Item]: ...
    def __contains__(self, name: str) -> bool: ...
    def __len__(self) -> int: ...
    def __getitem__(self, key: int | str) -> Item: ...
    def get(self, name: str) -> Item | None: ...
    def find(self, name: str) -> int: ...
    def keys(self) -> list[str]: ...
    def add(self) -> Item: ...
    def move(self, start: int, end: int) -> None: ...
    def remove(self, index: int) -> None: ...


class Declaration:
    """A property before it is registered. Several classes may share one."""

    def __init__(self, function: Any, keywords: dict[str, Any]) -> None:
        self.function, self.keywords = function, keywords

    def __set_name__(self, owner: type, name: str) -> None:
        signal = None if self.keywords.get("hidden") else vars(owner).get("signal")
        owner.__annotations__[name] = self.for_blender(signal)

    def for_blender(self, signal: str | None = None) -> Any:
        """Return the call of `bpy.props`. No property can be animated, since it would not act."""
        keywords = dict(self.keywords)
        flags = {"once": "SKIP_SAVE", "hidden": "HIDDEN"}
        options = {flag for word, flag in flags.items() if keywords.pop(word, False)}
        if keywords.get("subtype") in ("FILE_PATH", "DIR_PATH"):
            options.add("PATH_SUPPORTS_BLEND_RELATIVE")
        if listener := keywords.pop("signal", signal):
            keywords["update"] = lambda group, context: listeners[listener](group)
        return self.function(**keywords, options=options)


def _declared(function: Any, name: str, description: str, keywords: dict[str, Any]) -> Any:
    return Declaration(function, {"name": name, "description": description, **keywords})


def _kind(value_type: type[T], function: Any, **usual: Any) -> Callable[..., T]:
    """Return a function of a name, a description and keywords, which may replace `usual` ones."""
    return lambda name="", description="", **own: _declared(
        function, name, description, usual | own
    )


switch = _kind(bool, bpy.props.BoolProperty)
integer = _kind(int, bpy.props.IntProperty)
number = _kind(float, bpy.props.FloatProperty)
length = _kind(float, bpy.props.FloatProperty, subtype="DISTANCE")
angle = _kind(float, bpy.props.FloatProperty, subtype="ANGLE")
share = _kind(float, bpy.props.FloatProperty, subtype="FACTOR", min=0, max=1)
text = _kind(str, bpy.props.StringProperty)
choice = _kind(str, bpy.props.EnumProperty)

# Blender takes any sequence for these two, and gives back a Vector, a Color or an array.
vector: Callable[..., Any] = _kind(object, bpy.props.FloatVectorProperty)
point: Callable[..., Any] = _kind(
    object, bpy.props.FloatVectorProperty, subtype="TRANSLATION", once=True
)


def pointer(kind: type[T], name: str, description: str, **keywords: Any) -> T:
    """Declare a property group within another, or a data-block, which is None until it is set."""
    if issubclass(kind, bpy.types.PropertyGroup):
        keywords["signal"] = None
    keywords["type"] = kind
    return cast(T, _declared(bpy.props.PointerProperty, name, description, keywords))


# Unquoted, `Items[T]` would stay in typing's cache, and with it the 4.5 wheel would hang at exit.
def items(kind: type[T], name: str = "", description: str = "", **keywords: Any) -> "Items[T]":
    keywords |= {"type": kind, "signal": None}
    return cast("Items[T]", _declared(bpy.props.CollectionProperty, name, description, keywords))


def like(declared: T, **changes: Any) -> T:
    """Declare a property as another is declared, but for some keywords."""
    model = cast(Declaration, declared)
    return cast(T, Declaration(model.function, model.keywords | changes))


def unclamped(declared: T) -> T:
    """Declare an operator's twin of a setting. A script's bad value is refused, and not changed."""
    model = cast(Declaration, declared)
    keywords = {f"soft_{k}" if k in ("min", "max") else k: v for k, v in model.keywords.items()}
    return cast(T, Declaration(model.function, keywords | {"once": True}))


UNIT = number(
    "Unit", "The metres in one Blender unit when these lengths were set", default=1, hidden=True
)
