"""Saved states as dicts of arrays, read and written without droves.

A key is a field's name and its index, and a value is (worlds, records, width).
"""

import io
from collections import Counter

import numpy as np

MAGIC = b"droves state\r\n\x1a\n"
TYPES = {"f32": "<f4", "f64": "<f8", "i16": "<i2", "i32": "<i4", "u32": "<u4", "u64": "<u8"}


def checksum(data):
    value = 1
    for word in [len(data), *np.frombuffer(data + bytes(-len(data) % 8), "<u8").tolist()]:
        value = (value ^ word) * 0x9E3779B97F4A7C15 % 2**64
        value ^= value >> 29
    return value


class Stream(io.BytesIO):
    def number(self):
        return int.from_bytes(self.read(8), "little")

    def text(self):
        return self.read(self.number()).decode()

    def array(self, dtype, *shape):
        return np.frombuffer(self.read(np.dtype(dtype).itemsize * int(np.prod(shape))), dtype).reshape(shape).copy()


def opened(file, version):
    """The stream at its number of fields or parts, the bytes of a real, and the worlds."""
    stream = Stream(file.read_bytes())
    assert (stream.read(16), stream.number()) == (MAGIC, version)
    real, _, worlds = (stream.number() for _ in range(3))
    return stream, real, worlds


def read_fields(file):
    stream, _, worlds = opened(file, 2)
    fields = {}
    for _ in range(stream.number()):
        key = stream.text(), stream.number()
        fields[key] = stream.array(TYPES[stream.text()], worlds, stream.number(), stream.number())
    assert checksum(stream.getvalue()[: stream.tell()]) == stream.number()
    assert not stream.read()
    return fields


def rewrite_fields(file, fields):
    """Keeps the file's header."""
    names = {np.dtype(dtype): name for name, dtype in TYPES.items()}

    def numbers(*values):
        return np.array(values, "<u8").tobytes()

    def text(word):
        return numbers(len(word)) + word.encode()

    data = file.read_bytes()[:48] + numbers(len(fields))
    for (name, index), array in fields.items():
        data += text(name) + numbers(index) + text(names[array.dtype]) + numbers(*array.shape[1:]) + array.tobytes()
    file.write_bytes(data + numbers(checksum(data)))


def structs_of_format_1(real):
    """The first release's declarations. NumPy works out their padding as a C compiler does."""

    def struct(*members, alignment=1):
        plain = np.dtype([(name, dtype, (width,)) for name, dtype, width in members], align=True)
        formats, offsets = zip(*plain.fields.values(), strict=True)
        size = -(-plain.itemsize // alignment) * alignment
        return np.dtype({"names": plain.names, "formats": formats, "offsets": offsets, "itemsize": size})

    def each(names, dtype=real, width=1):
        return [(name, dtype, width) for name in names.split()]

    def surface(side):
        return [
            (f"{side}.{key}", real, 1) for key in ("friction", "restitution", "torsional_friction", "rolling_friction")
        ]

    settings = each("kp kd effort velocity_limit lower upper armature damping friction droop")
    shape = [("pose.orientation", real, 4), ("pose.position", real, 3), ("radius", real, 1), ("half_sizes", real, 3)]
    aligned = {
        "warm_starts": [("id", "<u8", 1), ("slip", real, 2), ("impulse", real, 3)],
        "environment": [("gravity", real, 3), ("control_scale", real, 1)],
        "inertias": [("mass", real, 1), ("com", real, 3), ("rotational", real, 6)],
        "joint_settings": [*settings, ("delay", "<i4", 1), ("rest", real, 1)],
        "shape_bounds": [("from", real, 3), ("radius", real, 1), ("to", real, 3), *each("body tree", "<i2")],
        "shapes": [*shape, *each("kind hull", "<i2"), *surface("against_ground"), *surface("surface")],
    }
    return {name: struct(*members, alignment=16) for name, members in aligned.items()} | {
        "random_key": struct(("seed", "<u8", 1), *each("world episode", "<u4")),
        "counters": struct(("action", "<u4", 1), *each("action_age warm_starts newest_command", "<i4")),
        "placements": struct(("orientation", real, 4), ("position", real, 3)),
        "task_counters": struct(*each("age next_push", "<u4"), ("next_commands", "<u4", 2)),
    }


def read_format_1(file):
    stream, size, worlds = opened(file, 1)
    real = f"<f{size}"
    structs = structs_of_format_1(real)
    parts = [(stream.number(), stream.text()) for _ in range(stream.number())]
    rows = stream.array("<u4", worlds, sum(words for words, _ in parts))
    fields, seen = {}, Counter()
    for words, name in parts:
        part, rows = rows[:, :words].copy(), rows[:, words:]
        if name in structs:
            records = part.view(structs[name])
            fields |= {(f"{name}.{member}", 0): records[member] for member in structs[name].names}
        else:
            is_whole = name in ("status", "sensor_steps", "written", "episode_steps", "terrain_level")
            fields[name, seen[name]] = (part if is_whole else part.view(real))[..., None]
        seen[name] += 1
    return fields
