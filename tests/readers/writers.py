"""Small files of each format, written from the formats' descriptions."""

import io
import struct
import zipfile
import zlib
from xml.sax.saxutils import escape

import numpy as np
import scipy.io

EX, EM = np.arange(250.0, 301, 10), np.arange(300.0, 441, 10)
EEM = np.round(900 * np.exp(-(((EX[:, None] - 275) / 30) ** 2) - ((EM - 360) / 60) ** 2) + 1, 2)
NM = np.arange(1100.0, 1140, 2)
SPECTRA = np.round(np.sin(NM / 9) / 4 + np.array([[0.5], [0.75], [1.0]]), 4)


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(_cell, row)) + end for row in rows)


def _cell(value):
    return value if isinstance(value, str) else f"{value:.12g}"


def matrix(corner="", across=EX, down=EM, values=EEM.T):
    return [[corner, *across], *([point, *row] for point, row in zip(down, values, strict=True))]


def wide(points=NM, values=SPECTRA, names="abc"):
    return matrix("id", points, list(names), values)


def columns(*series):
    return [list(row) for row in zip(*series, strict=True)]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def xlsx(**sheets):
    """A sheet is rows, or the XML of its rows."""
    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="r{i}"/>' for i, name in enumerate(sheets))
    links = "".join(
        f'<Relationship Id="r{i}" Type="{relation}/worksheet" Target="worksheets/{i}.xml"/>'
        for i in range(len(sheets))
    )
    root = f'<Relationship Id="w" Type="{relation}/officeDocument" Target="xl/workbook.xml"/>'
    members = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{relation}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for i, rows in enumerate(sheets.values()):
        if not isinstance(rows, str):
            rows = "".join(f"<row>{''.join(map(_xlsx_cell, row))}</row>" for row in rows)
        members[f"xl/worksheets/{i}.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return zipped(members)


def _xlsx_cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else "<c/>"
    return f"<c><v>{value}</v></c>"


def npz(**arrays):
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    return packed.getvalue()


def mat(compressed=False, **arrays):
    packed = io.BytesIO()
    scipy.io.savemat(packed, arrays, do_compression=compressed)
    return b"MATLAB 5.0 MAT-file".ljust(116) + packed.getvalue()[116:]


def mat_of(body):
    packed = zlib.compress(body, 1)
    return mat()[:128] + struct.pack("<II", 15, len(packed)) + packed


def cary(samples=None, held="EX"):
    samples = samples or {"x": EEM}
    fixed, scanned = (EX, EM) if held == "EX" else (EM, EX)
    scans = [
        (f"{name}_{held}_{nm:.2f}", (values if held == "EX" else values.T)[i])
        for i, nm in enumerate(fixed)
        for name, values in samples.items()
    ]
    rows = [
        [cell for name, _ in scans for cell in (name, "")],
        ["Wavelength (nm)", "Intensity (a.u.)"] * len(scans),
        *columns(*(series for _, values in scans for series in (scanned, values))),
    ]
    log = f"\r\n{scans[0][0]},\r\nStart (nm)     300.00\r\n[Excitation (nm)] , 250.0000\r\n"
    return lines(rows, end=",\r\n") + log


def aqualog(corner="Sample - Blank"):
    head, *rows = matrix(corner, EX[::-1], EM + 0.173, EEM[::-1].T)
    return lines([head, ["nm"] + [""] * len(EX), *rows], "\t")


def _ranges(keys):
    values = (EX[0], EX[-1], 10, EM[0], EM[-1], 10)
    return [[key, f"{value:.1f} nm"] for key, value in zip(keys, values, strict=True)]


def hitachi(values=EEM, japanese=False):
    keys = [f"{way} {key}:" for way in ("EX", "EM") for key in ("Start WL", "End WL", "Interval")]
    head = [["Sample:", "'1"], ["Model:", "F-7000 FL"], *_ranges(keys), [], ["Data Points"]]
    if japanese:
        keys = [
            f"{way}{key}:" for way in ("励起", "蛍光") for key in ("開始波長", "終了波長", "間隔")
        ]
        head = [["ﾓﾃﾞﾙ:", "F-7000形分光蛍光光度計"], *_ranges(keys), [], ["ﾃﾞｰﾀﾘｽﾄ"]]
    return lines(head + matrix(values=values.T), "\t").encode("cp932")


def shimadzu(excitation_down=True):
    keys = [f"{way} {key}:" for way in ("EX", "EM") for key in ("Start", "End", "Interval")]
    head = [[f'"{c}"' for c in row] for row in [["Software:", "LabSolutions RF"], *_ranges(keys)]]
    down = matrix('"EX Wavelength/EM Wavelength"', EM, EX, EEM)
    body = down if excitation_down else matrix('"EM Wavelength/EX Wavelength"')
    return lines([*head, [], ['"RawData"']]) + lines(body, end=",\n")


def jasco(body=None, count=15, x="NANOMETERS", y="INTENSITY"):
    head = [["TITLE", ""], ["ORIGIN", "JASCO"], ["XUNITS", x], ["YUNITS", y], ["NPOINTS", count]]
    footer = [[], ["##### Extended Information"], ["Ex range", 250, 300]]
    return lines([*head, ["XYDATA"], *(body or matrix()), *footer])


def edinburgh(body=None, kind="Emission Scan", fixed=EX, scanned=EM):
    each = {"Type": kind, "Start": scanned[0], "Stop": scanned[-1], "Step": 10}
    head = [[key] + [value] * len(fixed) for key, value in each.items()]
    head += [["Fixed/Offset", *fixed], ["Xaxis"] + ["Wavelength"] * len(fixed)]
    return f"Title\n\n{lines(head, ';', ';' + chr(10))}\n" + lines(body or matrix()[1:], ";", ";\n")


def innospectra():
    head = [
        ["***Scan Config Information***", "", "", "", "", "", "", "***Reference***"],
        ["End Wavelength (nm):", 1139, "", "", "", "", "", "End Wavelength (nm):", 1700],
        ["Digital Resolution:", len(NM), "", "", "", "", "", "Digital Resolution:", 228],
        ["Lamp ADC:", 3078, 3079, 830, 849],
        ["***Scan Data***"],
        ["Wavelength (nm)", "Absorbance (AU)", "Reference Signal (unitless)", "Sample Signal"],
    ]
    return "\ufeff" + lines(head + columns(NM, SPECTRA[0], NM * 9, NM * 3))


def perkinelmer_text():
    head = ["PE FL     SPECTRUM    ASCII    PEDS    1.60", "500 450", "#HDR", "-1", "#GR", "NM", ""]
    head += [0.001, 0, NM[0], 2, len(NM), 8, 1, 0, "#DATA"]
    return lines([[line] for line in head] + columns(NM, SPECTRA[0]), "\t")


def time_resolved(explicit="Time"):
    times = [-0.5, 0, 12]
    rows = (
        matrix("", times, NM, SPECTRA.T) if explicit == "Time" else matrix("", NM, times, SPECTRA)
    )
    return f"run 1\n\n {explicit} explicit\n Intervalnr {len(rows[0]) - 1}\n" + lines(rows, "  ")


def jcamp(data=None, *, count=20, first=1100, last=1138, title="one", more="", y="ABSORBANCE"):
    plain = lines([[NM[i], *SPECTRA[0, i : i + 5] * 1e4] for i in range(0, 20, 5)], " ")
    return (
        f"##TITLE={title}\n##JCAMP-DX=4.24 $$ a comment\n##X_UNITS=NANOMETERS\n##YUNITS={y}\n"
        f"##YFACTOR={1 if data else 1e-4}\n##FIRSTX={first}\n##LASTX={last}\n##NPOINTS={count}\n"
        f"{more}##XYDATA=(X++(Y..Y))\n{data or plain}##END=\n"
    )


def jcamp_link(*blocks):
    return f"##TITLE=all\n##DATA TYPE=LINK\n##BLOCKS={len(blocks)}\n{''.join(blocks)}##END=\n"


def _placed(size, *fields):
    block = bytearray(size)
    for at, layout, *values in fields:
        struct.pack_into(layout, block, at, *values)
    return bytes(block)


def spc(values=SPECTRA, *, flags=0x04, order="<", exponents=None, points=NM, z=(0, 0, 0)):
    """Floats, or integers with an exponent for each spectrum. `z` is its type, start and step."""
    version, main = 0x4B if order == "<" else 0x4C, exponents[0] if exponents else -128
    head = (flags, version, main, len(points), points[0], points[-1], len(values), 3, 2, z[0])
    content = _placed(512, (0, f"{order}BBxbIddIBBB", *head))
    x = points.astype(f"{order}f4").tobytes()
    content += x if flags & 0xC0 == 0x80 else b""
    for row, exponent in zip(values, exponents or [-128] * len(values), strict=True):
        content += _placed(32, (0, f"{order}xbxxff4xI", exponent, z[1], z[1] + z[2], len(points)))
        size = 2 if flags & 1 else 4
        stored = np.round(row * 2.0 ** (8 * size - exponent)) if exponents else row
        content += x if flags & 0x40 else b""
        content += stored.astype(f"{order}{'i' if exponents else 'f'}{size}").tobytes()
    return content


def old_spc(values=SPECTRA[0]):
    halves = np.round(values * 2.0**30).astype("<i4").view("<u2").reshape(-1, 2)[:, ::-1]
    head = _placed(256, (0, "<BBhfffBB", 0, 0x4D, 2, len(NM), NM[0], NM[-1], 3, 2))
    return head + halves.tobytes()


def opus(blocks=None):
    """Spectra by block type. A matrix is a series."""
    bodies = []
    for kind, values in (blocks or {0x407: SPECTRA[1], 0x100F: SPECTRA[0]}).items():
        stored = np.float32(values[..., ::-1])
        reals = {"FXV": NM[-1] * 4, "LXV": NM[0] * 4, "MNY": stored.min(), "MXY": stored.max()}
        found = b"".join(struct.pack("<4sHHd", k.encode(), 1, 4, v) for k, v in reals.items())
        found += struct.pack("<4sHHi4sHH4s8s", b"NPT", 0, 2, 20, b"DXU", 3, 2, b"WN", b"END")
        head = struct.pack("<6i", 0, len(stored), 24, 80, 0, 0) if stored.ndim > 1 else b""
        bodies += [(kind, head + stored.tobytes() + b"\xff" * 8), (kind + 0x10, found)]
    at, directory = 24 + 12 * len(bodies), b""
    for kind, body in bodies:
        directory += struct.pack("<III", kind, len(body) // 4, at)
        at += len(body)
    head = struct.pack("<4sdIII", b"\n\n\xfe\xfe", 920622, 24, 40, len(bodies))
    return head + directory + b"".join(body for _, body in bodies)


def omnic(values=SPECTRA):
    bodies = []
    for name, row in zip("abc", values, strict=False):
        bodies += [(2, _placed(140, (4, "<IB3xB3xff", len(NM), 3, 17, NM[-1], NM[0])))]
        bodies += [
            (107, f"{name}.spa, Wed Jul 06\0".encode()),
            (3, np.float32(row[::-1]).tobytes()),
        ]
    at, entries = 304 + 16 * len(bodies), b""
    for key, body in bodies:
        entries += struct.pack("<BxII6x", key, at, len(body))
        at += len(body)
    head = _placed(304, (0, "18s", b"Spectral Data File"), (294, "<H", len(bodies)))
    return head + entries + b"".join(body for _, body in bodies)


def perkinelmer_sp():
    members = {
        35698: struct.pack("<dd", NM[0], NM[-1]),
        35701: struct.pack("<I", len(NM)),
        35703: b"\2\0nm",
        35704: b"\2\0%T",
        35708: struct.pack("<I", 8 * len(NM)) + SPECTRA[0].tobytes(),
    }
    body = b"".join(struct.pack("<Hi2x", key, len(x) + 2) + x for key, x in members.items())
    return b"PEPE2D".ljust(44, b"\0") + struct.pack("<Hi", 120, len(body)) + body


def asd():
    head = _placed(484, (0, "3s", b"as7"), (186, "<B4xffB4xH", 1, NM[0], 2, 2, len(NM)))
    between = _placed(20, (18, "<H", 5)) + b"panel"
    return head + (SPECTRA[0] * NM).tobytes() + between + NM.tobytes()


def foss(deleted=()):
    content = _placed(
        896,
        (0, "<5H", 2, 3 - len(deleted), len(deleted), len(NM), 1),
        (160, "<3H", 2, 5, 15),
        *(
            (at, "<ff", *pair)
            for at, pair in {204: NM[[0, 5]], 232: (2, 2), 260: NM[[4, -1]]}.items()
        ),
        (384, "7s", b"Protein"),
    )
    for name, row, protein in zip("abc", SPECTRA, (10.1, 0, 12.3), strict=True):
        content += _placed(256, (0, "c14x?", name.encode(), name in deleted))
        content += np.float32(row).tobytes().ljust(128, b"\0") + _placed(128, (0, "<f", protein))
    return content + bytes(3 * 16)
