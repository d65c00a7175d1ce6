"""Zips as they are downloaded: heightmaps among their sidecars, previews, masks and read-mes."""

import re
import zipfile
import zlib
from pathlib import Path

from ..core.errors import KarstError
from ..core.heightmaps.raster import CUT_SHORT
from .heightmap_formats import PICTURE_SUFFIXES, SUFFIXES, conversion_advice, holds_text_grid

MAX_UNPACKED = 4 << 30  # bytes: the largest heightmap as text, at 16 characters a sample
_SIDECAR = re.compile(r"\.(prj|hdr|xml|wld|\w{2,4}w)$", re.IGNORECASE)
# Surveys and terrain programs put these words in the names of the maps that are not heights.
_OTHER_MAPS = re.compile(
    r"(?<![a-z])(num|msk|stk|edm|flm|hem|wbm|mask|hillshade|preview|browse|thumb(nail)?|ql"
    r"|normals?|albedo|colou?r|diffuse|slope)(?![a-z])"
)


def unpack_heightmaps(path: Path, folder: Path) -> list[Path]:
    """Unpack a zip's heightmaps and their sidecars into `folder`, and return the heightmaps."""
    try:
        with zipfile.ZipFile(path) as archive:
            # Archives from macOS hold a hidden twin of each file.
            members = [m for m in archive.infolist() if not Path(m.filename).name.startswith(".")]
            maps = [m for m in members if Path(m.filename).suffix.lower() in SUFFIXES]
            sidecars = [m for m in members if _SIDECAR.search(m.filename) and m not in maps]
            if (size := sum(member.file_size for member in maps + sidecars)) > MAX_UNPACKED:
                raise KarstError(
                    f"it unpacks to {size / 2**30:,.1f} GB, past the limit of "
                    f"{MAX_UNPACKED >> 30} GB. Unpack it, and import only what you need"
                )
            unpacked = [Path(archive.extract(member, folder)) for member in maps + sidecars]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise KarstError(f"{CUT_SHORT} ({error})") from error
    except RuntimeError as error:
        raise KarstError("it has a password or an unusual compression. Unpack it first") from error
    found = [
        file
        for file in unpacked[: len(maps)]
        if file.suffix.lower() not in (".txt", ".csv") or holds_text_grid(file)
    ]
    found = [file for file in found if not _OTHER_MAPS.search(file.stem.lower())] or found
    grids = [file for file in found if file.suffix.lower() not in PICTURE_SUFFIXES]
    for member in () if grids else members:
        if advice := conversion_advice(Path(member.filename)):  # Any picture is its preview.
            raise KarstError(f"it holds {Path(member.filename).name}. Unpack it. {advice}")
    if not found:
        raise KarstError("it holds no heightmap that Karst can read")
    found = grids or [file for file in found if file.suffix.lower() == ".png"] or found
    return sorted([file for file in found if "height" in file.stem.lower()] or found)
