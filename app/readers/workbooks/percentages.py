"""A cell that shows 12.5% stores 0.125, and the library that reads cells ignores their formats."""

import re
from xml.etree import ElementTree

_BUILT_IN = {"9", "10"}  # 0% and 0.00%
_LITERAL = re.compile(r'"[^"]*+"|[\\_*].')  # a percent sign in these is only text
_NUMBER_CELL = re.compile(
    rb"<((?:\w++:)?)c(?=\s)([^<>]{0,200}?)\ss=[\"'](\d{1,9})[\"']([^<>]{0,200}+)(?<!/)>"
    rb"(?:<\1f\b[^<>]*+>(?:[^<>]*+</\1f>)?)?<\1v>(-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)</\1v>"
)
_TYPE = re.compile(rb"""\st=["'](\w++)["']""")


def with_percentages_as_text(members: dict[str, bytes]) -> dict[str, bytes]:
    """The members that change. Their cells then read as in a CSV saved from the workbook."""
    if not (styles := _percent_styles(members.get("xl/styles.xml", b"<none/>"))):
        return {}

    def as_shown(cell: re.Match[bytes]) -> bytes:
        prefix, before, style, after, number = cell.groups()
        if int(style) not in styles or _TYPE.findall(before + after) not in ([], [b"n"]):
            return cell[0]
        place, shown = _TYPE.sub(b"", before + after), 100 * float(number)
        return b'<%bc%b t="str"><%bv>%.15g%%</%bv>' % (prefix, place, prefix, shown, prefix)

    return {
        path: _NUMBER_CELL.sub(as_shown, xml)
        for path, xml in members.items()
        if b"sheetData" in xml
    }


def _percent_styles(xml: bytes) -> set[int]:
    styles = ElementTree.fromstring(xml)
    formats = _BUILT_IN | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))
    }
    in_use = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {index for index, style in in_use if style.get("numFmtId") in formats}
