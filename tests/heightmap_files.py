"""Writers for the heightmap formats, which share no code with the readers."""

import struct
import zlib

import numpy as np


def ramp_and_l(rows=48, columns=64):
    """0 to 1 from west to east, under an L of full height that opens to the north-east."""
    ground = np.tile(np.linspace(0, 1, columns), (rows, 1))
    ground[rows // 6 : rows * 5 // 6, columns // 8 : columns // 4] = 1
    ground[rows * 2 // 3 : rows * 5 // 6, columns // 8 : columns // 2] = 1
    return ground


def hills(rows=48, columns=64):
    """Smooth ground from 0 to 1, with no symmetry."""
    y, x = np.mgrid[:rows, :columns]
    ground = np.sin(x / 9 + y / 23) + np.cos(y / 7 - x / 31) + x / 50
    return (ground - ground.min()) / np.ptp(ground)


def levels(ground, dtype="u2"):
    return np.rint(ground * np.iinfo(dtype).max).astype(dtype)


def packed(metres, unit, offset):
    number = np.rint((metres - offset) / unit).astype(int)
    return np.stack([number >> 16, number >> 8 & 255, number & 255], axis=-1).astype("u1")


def write_png(path, pixels, claimed_size=None):
    def chunk(kind, body):
        crc = zlib.crc32(kind + body)
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", crc)

    pixels = np.atleast_3d(pixels)
    colour = {1: 0, 2: 4, 3: 2, 4: 6}[pixels.shape[2]]
    size = claimed_size or pixels.shape[1::-1]
    header = struct.pack(">IIBBBBB", *size, 8 * pixels.itemsize, colour, 0, 0, 0)
    lines = b"".join(b"\0" + row.astype(row.dtype.newbyteorder(">")).tobytes() for row in pixels)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines, 1)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


def write_exr(path, ground, channels="Y"):
    def attribute(name, kind, body):
        return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(body)) + body

    rows, columns = ground.shape
    window = struct.pack("<4i", 0, 0, columns - 1, rows - 1)
    names = b"".join(c.encode() + struct.pack("<x4i", 2, 0, 1, 1) for c in sorted(channels))
    header = b"v/1\x01\x02\0\0\0" + attribute("channels", "chlist", names + b"\0")
    header += attribute("compression", "compression", b"\0")
    header += attribute("dataWindow", "box2i", window) + attribute("displayWindow", "box2i", window)
    header += attribute("lineOrder", "lineOrder", b"\0")
    header += attribute("pixelAspectRatio", "float", struct.pack("<f", 1))
    header += attribute("screenWindowCenter", "v2f", bytes(8))
    header += attribute("screenWindowWidth", "float", struct.pack("<f", 1)) + b"\0"
    length = 4 * columns * len(channels)
    offsets = len(header) + 8 * rows + np.arange(rows) * (8 + length)
    lines = b"".join(
        struct.pack("<2i", y, length) + row.astype("<f4").tobytes() * len(channels)
        for y, row in enumerate(ground)
    )
    path.write_bytes(header + offsets.astype("<u8").tobytes() + lines)
    return path


def write_raw(path, samples):
    path.write_bytes(samples.tobytes())
    return path


def ascii_grid(samples, cell=10, corner=(500000, 4000000)):
    rows, columns = samples.shape
    header = f"ncols {columns}\nnrows {rows}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\n"
    body = "".join(" ".join(f"{value:.9g}" for value in row) + "\n" for row in samples)
    return f"{header}cellsize {cell}\nNODATA_value -9999\n{body}"


def write_tiff(path, samples, pixel=None, corner=(5e5, 4e6), keys=None, tags=(), **options):
    """`keys` are GeoTIFF keys by number; the default is UTM."""
    import tifffile

    tags = list(tags)
    if pixel:
        tags += [(33550, "d", 3, (*pixel, 0)), (33922, "d", 6, (0, 0, 0, *corner, 0))]
        keys = {1024: 1, 3072: 32633} if keys is None else keys
    if keys:
        directory, text = [1, 1, 0, len(keys)], ""
        for key, value in sorted(keys.items()):
            if isinstance(value, str):
                directory += [key, 34737, len(value) + 1, len(text)]
                text += f"{value}|"
            else:
                directory += [key, 0, 1, value]
        tags.append((34735, "H", len(directory), directory))
        tags += [(34737, "s", 0, text)] if text else []
    if options.get("compression") == "lzw":
        options |= {"shape": samples.shape, "dtype": samples.dtype, "rowsperstrip": 1}
        options["compression"] = "zlib"  # tifffile has no LZW encoder, so relabel afterwards
        tifffile.imwrite(path, map(_lzw, samples), extratags=tags, **options)
        return relabel_tiff(path, Compression=5)
    tifffile.imwrite(path, samples, extratags=tags, **options)
    return path


def relabel_tiff(path, **values):
    import tifffile

    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in values.items():
            file.pages.first.tags[name].overwrite(value)
    return path


def _lzw(row):
    """Valid LZW that compresses nothing: it clears the table before a code would need 10 bits."""
    data, codes = row.tobytes(), []
    for start in range(0, len(data), 200):
        codes += [256, *data[start : start + 200]]
    return np.packbits(np.array([*codes, 257])[:, None] >> np.arange(8, -1, -1) & 1).tobytes()
