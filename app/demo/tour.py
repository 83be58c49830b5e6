"""Calibrating and predicting through HTTP, as any client would, and showing the answers."""

import shlex
from pathlib import Path
from typing import Any

import httpx
from rich import box
from rich.console import Console
from rich.table import Table

from app.client.encoding import as_json
from app.demo.cases import Case, eem_case, nir_case, reaction_case

_WAIT_SECONDS = 300


def tour(url: str, key: str, folder: Path) -> None:
    console = Console(highlight=False, markup=False, soft_wrap=False)
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    cases = [eem_case(), nir_case(), reaction_case()]
    with httpx.Client(
        base_url=url, headers=headers, params={"wait": _WAIT_SECONDS}, timeout=None, trust_env=False
    ) as client:
        for case in cases:
            _show(console, client, case)
    request = folder / "unknowns.json"
    request.write_bytes(as_json({"spectra": cases[0].unknowns.document()}))
    curl = f"curl -H 'Authorization: Bearer {key}'"
    print(
        "\nTo carry on, in another terminal:\n\n"
        f"  {curl} -H 'Content-Type: application/json' -d {shlex.quote(f'@{request}')} "
        f"{url}/v1/calibrations/{cases[0].name}/predictions\n"
        f"  {curl} '{url}/v1/results?sample_id=unknown-1'\n\n"
        f"The API reference is at {url}/docs. Ctrl-C stops the demo and discards its data.\n\n"
        f"Sign in with the key {key}\n"
        f"The console is at {url}/",
        flush=True,
    )


def _show(console: Console, client: httpx.Client, case: Case) -> None:
    body = {"name": case.name, "spectra": case.standards.document(), "approve": True} | case.options
    calibration = _post(client, "/v1/calibrations", body)
    url = f"/v1/calibrations/{case.name}/predictions"
    prediction = _post(client, url, {"spectra": case.unknowns.document()})
    console.print(f"\n{case.name}: {case.description}", style="bold")
    standards = len(case.standards.values)
    console.print(f"Calibrated on {standards} spectra with {calibration['method']['name']}.")
    for constant in (calibration["fit"] or {}).get("rate_constants") or []:
        console.print(f"{constant['step']}: {constant['value']:.4f} per minute")
    console.print(_table(case, prediction["results"]))
    for summary in prediction["summary"]:
        if summary["n"]:
            console.print(
                f"{summary['analyte']}: mean recovery {summary['mean_recovery_percent']:.1f} %, "
                f"RMSEP {summary['rmsep']:.2g}"
            )


def _post(client: httpx.Client, url: str, body: dict[str, Any]) -> dict[str, Any]:
    response = client.post(url, content=as_json(body))
    if response.status_code != 201:
        raise RuntimeError(f"POST {url} answered {response.status_code}: {response.text}")
    return response.json()


def _table(case: Case, results: list[dict[str, Any]]) -> Table:
    true = {
        sample["id"]: sample["concentrations"] for sample in case.unknowns.document()["samples"]
    }
    table = Table("Sample", "Analyte", box=box.SIMPLE_HEAD)
    for heading in ("True", "Found", "Unit", "Recovery"):
        table.add_column(heading, justify="right")
    table.add_column("Verdict")
    for result in results:
        recovery, reasons = result["recovery"], [reason["code"] for reason in result["reasons"]]
        table.add_row(
            result["sample_id"],
            result["analyte"],
            f"{true[result['sample_id']][result['analyte']]:.4f}",
            result["reported"] or "-",
            result["unit"],
            f"{recovery['percent']:.1f} %" if recovery else "-",
            " ".join([result["verdict"], *reasons]),
        )
    return table
