"""Loading a set of PBR textures, told apart by the last telling word of each file's name."""

import re
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import KarstError

_WORDS = {
    "color_image": "albedo basecolor basecolour col color colour diff diffuse",
    "roughness_image": "rgh rough roughness",
    "normal_image": "nor norm normal normaldx normalgl nrm",
    "height_image": "bump disp displacement height",
    "": "ao arm gloss metal metallic metalness occlusion orm preview",
}
_USES = {word: use for use, words in _WORDS.items() for word in words.split()}
_DIRECTX = {"dx", "normaldx"}


def load_texture_set(folder: Path, names: list[str]) -> dict[str, Any]:
    """Return a material's image settings for the named files, or for all in the folder."""
    try:
        paths = [folder / name for name in names] or list(folder.iterdir())
    except OSError as error:
        raise KarstError(f"Cannot read the folder {folder}: {error.strerror}") from error
    paths = [path for path in paths if path.suffix.lower() in bpy.path.extensions_image]  # type: ignore[attr-defined]
    chosen: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (_is_directx(path), path)):
        uses = [_USES[word] for word in _words(path) if word in _USES]
        chosen.setdefault(uses[-1] if uses else "color_image" if len(paths) == 1 else "", path)
    chosen.pop("", None)
    if not chosen.keys() - {"height_image"}:
        raise KarstError("Found no image with Color, Roughness or Normal in its name")

    before = set(bpy.data.images)
    settings: dict[str, Any] = dict.fromkeys(filter(None, _WORDS))
    for use, path in chosen.items():
        image = bpy.data.images.load(str(path), check_existing=True) if path.is_file() else None
        if not (image and image.size[0]):
            bpy.data.batch_remove(set(bpy.data.images) - before)
            raise KarstError(f"Cannot read the image {path}")
        settings[use] = image
    directx = "normal_image" in chosen and _is_directx(chosen["normal_image"])
    return {**settings, "normal_format": "DIRECTX" if directx else "OPENGL"}


def _words(path: Path) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", path.stem).lower())


def _is_directx(path: Path) -> bool:
    return "directx" in path.stem.lower() or not _DIRECTX.isdisjoint(_words(path))
