"""TIFF and GeoTIFF. tifffile reads the tags, and the samples where it has the codec.

Blender decodes the rest. It returns zeros for what it cannot read, without an error, so
everything that it is given is checked first.
"""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import KarstError
from ..core.heightmaps.geotiff import georeferenced
from ..core.heightmaps.levels import from_channels
from ..core.heightmaps.raster import MAX_SAMPLES, Raster, ReadOptions, check_dimensions
from .pixels import read_channels

# Numbers from the TIFF specification.
_NONE, _LZW, _PACKBITS, _LZMA = 1, 5, 32773, 34925
_DEFLATE = (8, 32946)
_FLOAT_PREDICTOR = 3
_WHITE_IS_ZERO, _PALETTE = 0, 3
_ORIENTATION, _GDAL_METADATA, _GDAL_NODATA = 274, 42112, 42113

_CUT_SHORT = "it is cut short or damaged. Download or export it again"
_CONVERT = "Save it with Deflate compression and no predictor"


def read_tiff(path: Path, options: ReadOptions) -> Raster:
    import tifffile  # Slow to import, and only this format needs it.

    try:
        with tifffile.TiffFile(path) as file:
            return _read_first_page(path, file.pages, options)
    except (KarstError, MemoryError):
        raise
    except Exception as error:  # Damaged tags fail in tifffile with errors of every type.
        raise KarstError(f"{_CUT_SHORT} ({error})") from error


def _read_first_page(path: Path, pages: Any, options: ReadOptions) -> Raster:
    page = pages.first
    _check_layout(path, page)
    text = page.tags.valueof(_GDAL_NODATA)
    nodata = float(text.replace(",", ".")) if text else None
    if page.compression == _LZW or page.predictor == _FLOAT_PREDICTOR:
        channels = _decode_in_blender(path, page)
    else:
        channels = _decode(page, nodata)
        if page.photometric == _PALETTE and not page.is_geotiff:
            channels = [(table >> 8).astype(np.uint8)[channels[0]] for table in page.colormap]
    if not page.is_geotiff:
        channels = [_upright(channel, page.tags.valueof(_ORIENTATION, 1)) for channel in channels]
    raster = from_channels(channels, options.encoding)
    for mask in pages if page.is_geotiff else ():  # GDAL's other way to mark voids
        if mask.is_mask and mask.shape == raster.samples.shape:
            raster = replace(raster, masked=mask.asarray(maxworkers=1) == 0)
    if raster.nodata is None:
        raster = replace(raster, nodata=nodata)
    metadata = page.tags.valueof(_GDAL_METADATA) or ""
    raster = georeferenced(raster, _geo_keys(page), metadata, options.map_unit)
    if page.photometric == _WHITE_IS_ZERO and raster.white:
        samples = raster.samples.dtype.type(raster.white) - raster.samples
        raster = replace(raster, samples=samples, nodata=nodata and raster.white - nodata)
    return raster


def _upright(channel: Array, orientation: int) -> Array:
    """As an image viewer shows it. From 5 on, the stored rows are the picture's columns."""
    turned = channel.T if orientation > 4 else channel
    corner = (orientation - 1) % 4  # of the first sample, clockwise from the top left
    return turned[:: -1 if corner > 1 else 1, :: -1 if corner in (1, 2) else 1]


def _geo_keys(page: Any) -> dict[str, Any]:
    """tifffile gives the placement only with a coordinate system, and a local survey has none."""
    keys = dict(page.geotiff_tags or {})
    for name, shape in (("PixelScale", (-1,)), ("Tiepoint", (-1,)), ("Transformation", (4, 4))):
        if (value := page.tags.valueof(f"Model{name}Tag")) is not None:
            keys[f"Model{name}"] = np.reshape(value, shape)[:6].tolist()
    return keys


def _check_layout(path: Path, page: Any) -> None:
    check_dimensions(page.imagewidth, page.imagelength)
    if page.compression not in (_NONE, _LZW, _PACKBITS, _LZMA, *_DEFLATE):
        name = getattr(page.compression, "name", page.compression)
        raise KarstError(f"its {name} compression is not supported. {_CONVERT}")
    if page.dtype is None or page.dtype.kind not in "uif" or page.bitspersample % 8:
        raise KarstError(f"its {page.bitspersample}-bit samples are not supported")
    if page.photometric > _PALETTE:
        raise KarstError("its colours are neither grey nor RGB. Save it as greyscale")
    if page.samplesperpixel > 4 or page.imagedepth > 1:
        raise KarstError("it has too many bands. Save the one with the heights alone")
    offsets, lengths = page.dataoffsets, page.databytecounts
    ends = [offset + length for offset, length in zip(offsets, lengths, strict=True)]
    if (
        len(ends) != np.prod(page.chunked)
        or max(ends) > path.stat().st_size
        or np.prod(page.chunks, dtype=float) > 4 * MAX_SAMPLES
        or (all(lengths) and sum(lengths) < page.nbytes // 10_000)  # no codec shrinks that much
    ):
        raise KarstError(_CUT_SHORT)


def _decode(page: Any, nodata: float | None) -> list[Array]:
    if nodata is not None and page.dtype.kind == "f":
        page.nodata = np.nan  # what the blocks that a sparse file leaves out are filled with
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # (plane, row, column, sample)
    return [plane[:, :, k] for plane in planes for k in range(plane.shape[2])]


def _decode_in_blender(path: Path, page: Any) -> list[Array]:
    if page.compression == _LZMA or page.dtype == np.int8 or not all(page.databytecounts):
        raise KarstError(f"Blender cannot decode its kind of samples. {_CONVERT}")
    if page.dtype.itemsize == 8 and (page.is_tiled or page.dtype.kind != "f"):
        raise KarstError(f"Blender cannot decode its 64-bit samples. {_CONVERT}")
    with path.open("rb") as file:
        for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True):
            file.seek(offset)
            block = file.read(length)
            if page.compression in _DEFLATE:
                zlib.decompress(block)
            elif page.compression == _LZW and (block[0] != 0x80 or bytes(64) in block[:-64]):
                # LZW starts with a clear code, and has no long runs of zeros.
                raise KarstError(_CUT_SHORT)
    is_grey = page.samplesperpixel == 1 and page.photometric != _PALETTE
    channels = read_channels(path, page.dtype, 1 if is_grey else 4)
    if page.photometric == _WHITE_IS_ZERO and page.dtype == np.uint8:
        channels = [255 - channel for channel in channels]  # Blender inverts this one type itself.
    return channels if is_grey or page.samplesperpixel in (2, 4) else channels[:3]
