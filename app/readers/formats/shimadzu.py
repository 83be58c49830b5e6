"""Shimadzu LabSolutions RF, whose corner cell names the rows and then the columns."""

from app.readers.formats.declared import check_declared, declared_wavelengths
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables.plain import read_table
from app.schemas.uploads import Orientation

_CORNERS: dict[str, Orientation] = {
    r"(EX|励起|激发)[^/]{0,30}/ ?(EM|蛍光|发射).*": "excitation_down",
    r"(EM|蛍光|发射)[^/]{0,30}/ ?(EX|励起|激发).*": "excitation_across",
}


def recognises(source: Source) -> bool:
    return source.table.header_mentions(r"LabSolutions RF|[:：]\W{1,3}RF-?\d{4}")


def read(source: Source) -> list[Part]:
    table = source.table
    stated = next((way for corner, way in _CORNERS.items() if table.find(corner) is not None), None)
    parts = read_table(source, table, stated)
    check_declared(parts, declared_wavelengths(table))
    return parts
