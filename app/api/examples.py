"""Examples for the OpenAPI document. A test sends each request, so they are small but whole."""

from typing import Any

_AXIS = [1100, 1200, 1300, 1400, 1500, 1600]
_STANDARDS = {
    10.0: [0.311, 0.402, 0.499, 0.421, 0.352, 0.329],
    11.0: [0.322, 0.421, 0.531, 0.439, 0.361, 0.341],
    12.0: [0.329, 0.442, 0.559, 0.461, 0.372, 0.349],
    13.0: [0.341, 0.459, 0.591, 0.479, 0.381, 0.361],
    14.0: [0.349, 0.481, 0.619, 0.501, 0.392, 0.369],
    15.0: [0.361, 0.499, 0.651, 0.519, 0.401, 0.381],
}
_ONE_WAY = {"kind": "spectrum", "axis": _AXIS, "axis_unit": "nm", "units": {"moisture": "%"}}

NIR_STANDARDS: dict[str, Any] = _ONE_WAY | {
    "samples": [
        {"id": f"std-{number}", "values": values, "concentrations": {"moisture": moisture}}
        for number, (moisture, values) in enumerate(_STANDARDS.items(), start=1)
    ]
}
_EEMS = {
    "kind": "eem",
    "excitation_nm": [250, 260, 270],
    "emission_nm": [330, 350, 370, 390],
    "samples": [
        {"id": "a", "values": [[1.0, 2.1, 1.5, 0.5], [2.0, 4.0, 3.1, 1.0], [1.5, 3.0, 2.2, 0.8]]},
        {"id": "b", "values": [[2.1, 4.0, 3.0, 1.0], [4.0, 8.1, 6.0, 1.9], [3.0, None, 4.5, 1.5]]},
    ],
}

CALIBRATION = {
    "name": "flour-moisture",
    "spectra": NIR_STANDARDS,
    "method": {"name": "pls", "components": 1},
    "approve": True,
}
PREDICTION = {
    "spectra": _ONE_WAY
    | {
        "samples": [
            {
                "id": "lot-17",
                "values": [0.335, 0.451, 0.575, 0.470, 0.376, 0.355],
                "concentrations": {"moisture": 12.5},
            }
        ]
    }
}
TRANSFER = {
    "name": "flour-moisture-line-2",
    "spectra": NIR_STANDARDS
    | {
        "samples": [
            {"id": each["id"], "values": [round(0.02 + 0.97 * x, 3) for x in each["values"]]}
            for each in NIR_STANDARDS["samples"]
        ]
    },
}
DECOMPOSITION = {
    "spectra": _EEMS,
    "method": {"name": "parafac", "components": 1},
    "scatter": "none",
}
REFERENCES = {"samples": [{"id": "lot-17", "concentrations": {"moisture": 12.48}}]}
DESTINATION = {
    "name": "senaite",
    "target": {"kind": "folder", "path": "/srv/lims/inbox", "layout": {"name": "senaite"}},
    "calibrations": ["flour-protein"],
    "analytes": {"protein": {"keyword": "Protein"}},
}
PROBLEM = {
    "title": "Unprocessable Entity",
    "status": 422,
    "code": "shape_mismatch",
    "detail": "Sample 'a': `values` has 4 × 3 numbers, and needs 3 (`excitation_nm`) × "
    "4 (`emission_nm`). It looks transposed.",
}
