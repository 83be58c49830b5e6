"""Galactic (GRAMS) SPC, in its current layout and the one before 1996."""

import numpy as np

from app.readers.faults import cut_off, damaged
from app.readers.formats.binary import even_axis, fields, floats, need
from app.readers.limits import refuse_too_many_samples
from app.readers.orientation import oriented_eem
from app.readers.parts import Array, Part, one_way
from app.readers.source import Source

_CURRENT, _BIG_ENDIAN, _OLD = 0x4B, 0x4C, 0x4D
_SHORT_Y, _SEVERAL, _UNEVEN_Z, _OWN_X, _X_ARRAY = 0x01, 0x04, 0x18, 0x40, 0x80
_FLOAT_EXPONENT = -128
_SUBHEADER = 32
_NANOMETRES = 3
_X_UNITS = {0: None, 1: "cm-1", 2: "um", _NANOMETRES: "nm", 13: "cm-1"}
_TIME_UNITS = {4: "s", 5: "min", 11: "d", 23: "ms", 24: "µs", 25: "ns", 30: "h"}
_SIGNALS = {
    2: "absorbance",
    3: "kubelka_munk",
    10: "log_inverse_reflectance",
    128: "transmittance",
    129: "reflectance",
}


def recognises(source: Source) -> bool:
    head = source.content[:32]
    return len(head) > 1 and head[1] in (_CURRENT, _BIG_ENDIAN, _OLD) and b"\0" in head


def read(source: Source) -> list[Part]:
    return [_read_old(source.content)] if source.content[1] == _OLD else _read_current(source)


def _read_current(source: Source) -> list[Part]:
    content = source.content
    order = ">" if content[1] == _BIG_ENDIAN else "<"
    flags, exponent, count, first, last, spectra, x_type, y_type, z_type = fields(
        content, 0, f"{order}BxxbIddIBBB"
    )
    (log_start,) = fields(content, 248, f"{order}I")
    if log_start:
        need(content, log_start, fields(content, log_start, f"{order}I")[0])
    spectra = spectra if flags & _SEVERAL else 1
    need(content, 512, _SUBHEADER * spectra)
    refuse_too_many_samples(spectra)
    unit, signal, at = _X_UNITS.get(x_type, "index"), _SIGNALS.get(y_type), 512
    if flags & _X_ARRAY and not flags & _OWN_X:
        points, at = floats(content, at, count, f"{order}f4"), at + 4 * count
    elif not flags & _OWN_X:
        points = even_axis(first, last, count)
    scans, z_values = [], []
    for _ in range(spectra):
        own_exponent, z, next_z, own_count = fields(content, at, f"{order}xbxxff4xI")
        at += _SUBHEADER
        if flags & _OWN_X:
            points, at = floats(content, at, own_count, f"{order}f4"), at + 4 * own_count
        power = own_exponent if flags & _SEVERAL and exponent != _FLOAT_EXPONENT else exponent
        size = 2 if flags & _SHORT_Y and power != _FLOAT_EXPONENT else 4
        if power == _FLOAT_EXPONENT:
            scans.append((points, floats(content, at, len(points), f"{order}f4")))
        else:
            integers = floats(content, at, len(points), f"{order}i{size}")
            scans.append((points, integers * 2.0 ** (power - 8 * size)))
        at += size * len(points)
        z_values.append((z, next_z))
    if not scans:
        raise damaged("it declares no spectra")
    if flags & _OWN_X:
        return [one_way(x, unit, y, signal) for x, y in scans]
    values, z = np.array([y for _, y in scans]), _z_axis(content, order, flags, z_values)
    if spectra > 1 and x_type == z_type == _NANOMETRES and source.hints.kind != "spectrum":
        return [oriented_eem(source, z, points, values)]
    part = one_way(points, unit, values, signal)
    if spectra > 1 and z_type in _TIME_UNITS:
        part.facts = [{"time": time} for time in z.tolist()]
        part.about["time_unit"] = _TIME_UNITS[z_type]
    return [part]


def _z_axis(content: bytes, order: str, flags: int, z_values: list[tuple[float, float]]) -> Array:
    if flags & _UNEVEN_Z:
        return np.array([z for z, _ in z_values])
    (step,), (first, second) = fields(content, 312, f"{order}f"), z_values[0]
    return first + (step or second - first) * np.arange(len(z_values))


def _read_old(content: bytes) -> Part:
    flags, exponent, declared, first, last, x_type, y_type = fields(content, 0, "<BxhfffBB")
    if not (np.isfinite(declared) and declared.is_integer() and abs(exponent) <= 128):
        raise damaged("its header is not that of an SPC file")
    points = even_axis(first, last, int(declared))
    record = _SUBHEADER + 4 * len(points)
    need(content, 224, record)
    spectra, rest = divmod(len(content) - 224, record) if flags & _SEVERAL else (1, 0)
    if rest:
        raise cut_off(f"its last spectrum has {rest} of {record} bytes")
    records = np.frombuffer(content, np.uint8, spectra * record, 224).reshape(spectra, record)
    halves = records[:, _SUBHEADER:].copy().view("<i2").astype(np.int64)
    integers = halves[:, ::2] * 2**16 + (halves[:, 1::2] & 0xFFFF)
    exponents = records[:, 1:2].view(np.int8).astype(int) if flags & _SEVERAL else exponent
    values = integers * 2.0 ** (exponents - 32)
    return one_way(points, _X_UNITS.get(x_type, "index"), values, _SIGNALS.get(y_type))
