"""Writers for the heightmap formats, which share no code with the readers, and two shorthands."""

import struct
import zipfile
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
    """`channels` are the names of copies of `ground`, or a dictionary of names and samples."""

    def attribute(name, kind, body):
        return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(body)) + body

    rows, columns = ground.shape
    channels = channels if isinstance(channels, dict) else dict.fromkeys(channels, ground)
    planes = np.stack([channels[name] for name in sorted(channels)], axis=1)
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
        struct.pack("<2i", y, length) + row.astype("<f4").tobytes() for y, row in enumerate(planes)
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


def xyz_grid(samples, cell=10, corner=(500000, 4000000), line="{} {} {:.9g}\n"):
    """South row first, from the centre of the south-west sample."""
    return "".join(
        line.format(corner[0] + column * cell, corner[1] + row * cell, value)
        for (row, column), value in np.ndenumerate(samples[::-1])
    )


def write_binary_grid(path, samples, header):
    rows, columns = samples.shape
    path.with_suffix(".hdr").write_text(f"NCOLS {columns}\nNROWS {rows}\n{header}")
    return write_raw(path, samples)


def write_terragen(path, metres, spacing=10.0):
    """Exact for whole metres within 8 km of 200 m."""
    rows, columns = metres.shape
    sizes = b"SIZE", min(rows, columns) - 1, b"XPTS", columns, b"YPTS", rows
    fields = struct.pack("<4sH2x4sH2x4sH2x", *sizes)
    fields += struct.pack("<4s3f4s2h", b"SCAL", spacing, spacing, 8, b"ALTW", 2048, 25)
    samples = np.rint((metres[::-1] - 200) * 4).astype("<i2")
    path.write_bytes(b"TERRAGENTERRAIN " + fields + samples.tobytes() + b"EOF ")
    return path


def write_encoded(path, codec, pixels, **options):
    import imagecodecs

    path.write_bytes(getattr(imagecodecs, f"{codec}_encode")(pixels, **options))
    return path


def write_zip(path, *files, folder="", **texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, folder + file.name)
        for name, text in texts.items():
            archive.writestr(name, text)
    return path


def write_text(path, text):
    path.write_text(text, "utf-8")
    return path


def read(paths, **options):
    from terrain_addon.core.heightmaps.raster import ReadOptions
    from terrain_addon.files.heightmap_reading import read_heightmap

    return read_heightmap(paths, ReadOptions(**options))


def in_metres(heightmap):
    """The elevation of each sample."""
    return np.interp(heightmap.samples, (heightmap.black, heightmap.white), heightmap.elevations)


def write_tiff(
    path, samples, pixel=None, corner=(5e5, 4e6), keys=None, tags=(), z=(0, 0), **options
):
    """`keys` are GeoTIFF keys by number; the default is UTM. `z` is a scale and an offset."""
    import tifffile

    tags = list(tags)
    if pixel:
        tags += [(33550, "d", 3, (*pixel, z[0])), (33922, "d", 6, (0, 0, 0, *corner, z[1]))]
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
    tifffile.imwrite(path, samples, extratags=tags, **options)
    return path


def relabel_tiff(path, **values):
    import tifffile

    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in values.items():
            file.pages.first.tags[name].overwrite(value)
    return path
