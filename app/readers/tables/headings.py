"""What the headings of a table say."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from app.readers.parts import Array
from app.readers.tables.numerals import loose_number
from app.schemas.spreadsheet import from_text_cell

_PER = r"/[\w ]{1,9}|[ .·][mdk]?[Llg](?:-1|⁻¹)"
UNIT = (
    r"(?:%(?: ?\w+(?:/\w+)?)?|(?:wt|vol|mol)\.? ?%|pp[mbt]|[munpµμ]M|° ?(?:Brix|Bx|P|C)"
    rf"|[munpkµμ]?(?:g|mol|L|l|I?U|[eE]q)(?:{_PER}))"
)
TIME_UNITS = {
    "ms": r"ms|milliseconds?",
    "s": r"s|secs?|seconds?",
    "min": r"mins?|minutes?",
    "h": r"h|hrs?|hours?",
}
DILUTION = r"dilutions?|verdünnungs?|diluci[oó]n|diluição|diluizione|verdunnings?|稀释|希釈"
WAVELENGTHS = ("axis", "excitation", "emission")

_REMARKS = r"comments?|notes?|remarks?"
_TIME_UNIT = "|".join(TIME_UNITS.values())
_MEANINGS = {
    "id": r"((sample|spectrum|specimen|lab) )?(id|name|identifier)s?|samples?|sampleid|samplename"
    r"|sample (no|nr|number|code)|spectrum|specimen|échantillon|muestra|amostra|campione"
    r"|probe|proben? ?(id|name|nummer|nr|bezeichnung)",
    "file": r"(eem |spectrum )?(file ?(name)?|path)s?",
    "excitation": r"(ex|exc|excitation)( wavelengths?| wl)?( nm)?",
    "emission": r"(em|emission)( wavelengths?| wl)?( nm)?",
    "axis": r"(wave ?(length|number)s?|wl|wn|wvl|lambda|λ|nm|cm 1|1 cm|raman shift|axis"
    r"|wellenlänge|wellenzahl|longueur d onde|波長|波长|波数)( nm| cm 1| [uμ]m)?",
    "dilution": r"((sample|fold|total|final|overall|facteur de|fac?tor de|fattore di) )?"
    rf"({DILUTION}|dil|diluted|d ?f) ?(fa[ck]tor|ratio|fold|times|used|(1 )?[xn]|倍[数率])?",
    "group": r"(replicate )?group|group id",
    "role": r"(sample )?role",
    "time": rf"((reaction |elapsed )?time|zeit|temps|tiempo)( ({_TIME_UNIT}))?|t ({_TIME_UNIT})",
    "measured_at": r"measured at|timestamp|date ?time",
    "instrument": r"instrument|spectrometer",
    "spike_of": r"spiked? (of|from)|unspiked( sample)?",
    "sample_fraction": r"(spike )?sample fraction",
    "absorbance": r"abs(orbance)?( file ?(name)?| spectrum)?",
    "path_length": r"(absorbance )?path ?length( [cm]m)?",
    "description": r"(harvest |crop )?year|month|day|date|season|index|row|no|nr|number|unnamed \d+"
    r"|rep(licate|eat|etition)?s?|scans?|run|batch|lot|position|vial|well|plate|site|class|set|fold"
    r"|(instrument |sample )?temp(erature)?|humidity|latitude|longitude|integration time|operator"
    rf"|scan count|sample (weight|mass)|(sample )?volume|{_REMARKS}"
    r"|.+ (r?sd|st ?dev)|.+ (id|no|nr|number|code)|barcode|.+ date|date .+|dilution .*volume"
    r"|\w*datum|jahr|charge|temperatur|einwaage|année|température|fecha|año|lote|temperatura"
    r"|resolution|gain|(\w+ )?slit( width)?|averages|exposure( time)?",
}
_TOTALS = r"(grand )?totals?|sum|summe|mean|average|avg|median|std? ?dev|mittelwert|moyenne"
_SPREADS = r"r?sd|cv|standard deviation|min(imum)?|max(imum)?|range|count"
_LABELLED = re.compile(r"(.*?)(\d++(?:[.,]\d++)?)(\D*+|\D*cm\W{0,3}1\D*)")
_LONGEST_LABEL = 60


def clean(text: str) -> str:
    """A user's text as a label: composed, and without control characters."""
    forced = re.fullmatch(r'="([^"]*)"', text)  # how exports keep Excel from dropping zeros
    text = unicodedata.normalize("NFC", forced[1] if forced else from_text_cell(text))
    return re.sub(r"[\x00-\x1f\xa0\ud800-\udfff]+", " ", text).strip()


def words(text: str) -> str:
    """For comparing keywords, whatever their case, width and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def name_and_unit(heading: str) -> tuple[str, str | None]:
    """`Protein (%)`, `Protein [%]` and `Protein, %` have a unit; `Cr(VI)` has none."""
    text = clean(heading[:500]).replace("（", " (").replace("）", ")").replace("％", "%")
    for pattern in (
        r"(.*\S)\s*\[([^\[\]]+)\]",
        r"(.*\S)\s+\(([^()]+)\)",
        rf"(.*\S)\(({UNIT}|s|min|h|[ncm]m)\)",
        rf"(.*?[^\s,_/])(?:[\s,_/]+|(?=%))({UNIT})",
    ):
        if match := re.fullmatch(pattern, text):
            return match[1], match[2].strip()
    return text, None


def meaning(heading: str) -> str | None:
    name, unit = name_and_unit(heading)
    name = "time" if name == "t" and unit in TIME_UNITS else words(name)
    key = next((key for key, pattern in _MEANINGS.items() if re.fullmatch(pattern, name)), None)
    # A factor has no unit: DF (%) is dietary fibre, and a dilution in % or mL is no factor.
    has_unit = re.fullmatch(rf"{UNIT}|[mµu]?[Ll]", unit or "")
    return None if key == "dilution" and has_unit else key


def is_unit(cell: str) -> bool:
    return bool(re.fullmatch(rf"{UNIT}|s|min|h|[cm]m", cell.strip("()[]")))


def is_units_row(cells: list[str]) -> bool:
    return any(is_unit(cell) or words(cell) in ("unit", "units", "einheit") for cell in cells)


def is_remarks(heading: str) -> bool:
    return bool(re.fullmatch(_REMARKS, words(heading)))


def is_total(label: str) -> bool:
    return bool(re.fullmatch(_TOTALS, words(label[:_LONGEST_LABEL])))


def count_statistics(labels: Iterable[str]) -> int:
    """How many of the first labels are such as Mean, SD and Max. Max alone may be a sample."""
    pattern = re.compile(f"{_TOTALS}|{_SPREADS}")
    found = list(
        itertools.takewhile(lambda x: pattern.fullmatch(words(x[:_LONGEST_LABEL])), labels)
    )
    return len(found) if any(map(is_total, found)) else 0


@dataclass(frozen=True)
class Run:
    """Neighbouring headings that differ only by a number: 950, 952 or X950, X952 or wl1, wl2."""

    columns: range
    points: Array
    label: str
    """What surrounds the number."""


def numbered(heading: str) -> tuple[str | None, float]:
    heading = heading.removeprefix("# ")
    if not math.isnan(number := loose_number(heading)):
        return "", number
    match = _LABELLED.fullmatch(heading) if len(heading) <= _LONGEST_LABEL else None
    return (f"{match[1]} {match[3]}", loose_number(match[2])) if match else (None, math.nan)


def continues(heading: str, nearest: float, next_nearest: float) -> bool:
    """Whether a heading is a mistyped point of the axis that starts beside it."""
    step = nearest - next_nearest
    return abs(numbered(heading)[1] - nearest - step) <= abs(step) / 4


def longest_run(headings: list[str]) -> Run | None:
    """Of bare numbers, if there is one."""
    runs, start = [], 0
    for label, group in itertools.groupby(map(numbered, headings), key=lambda pair: pair[0]):
        points = [point for _, point in group]
        if label is not None and len(points) > 1:
            runs.append(Run(range(start, start + len(points)), np.array(points), label))
        start += len(points)
    return max(reversed(runs), key=lambda run: (not run.label, len(run.points)), default=None)
