"""Pages, plots and reports with 5000 spectra, and what drawing costs predictions. On the clock."""

import io
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

import httpx
import numpy as np

from app.solvers.simulation import nir_mixtures
from benchmarks.harness import Row
from benchmarks.service import serving, timed_post
from tests.console.browsing import Page, signed_in
from tests.harness.calls import fitted, unknowns
from tests.support.payloads import created

_FEW, _MANY, _CHANNELS = 50, 5000, 700
_TURNS, _PREDICTIONS = 10, 50


def run() -> Iterator[Row]:
    with serving() as server, signed_in(server.client.base_url) as browser:
        few, many = (_pages(server, count) for count in (_FEW, _MANY))
        unrelated = fitted(server.client)["id"]
        first = _seconds(browser, f"/calibrations/{unrelated}/plots/error")
        yield Row("The first plot, which starts the drawing process", f"{first:.2f} s")
        for name in few:
            small, large = (_page_times(browser, paths[name]) for paths in (few, many))
            details = f"{_FEW} spectra: {small[0]:.3f} s, and {small[1]:.2f} s for the plots"
            workload = f"Page of the {name}, {_MANY} x {_CHANNELS}"
            yield Row(workload, f"{large[0]:.3f} s", "<= 0.5 s", large[0] <= 0.5)
            yield Row("  all its plots, drawn anew", f"{large[1]:.2f} s", details=details)
        for name in ("calibration", "run"):
            seconds = _seconds(browser, f"{many[name]}/report")
            yield Row(f"Report of the {name}, {_MANY} spectra", f"{seconds:.2f} s")
        yield _predictions_while_drawing(server.client)


def _pages(server, count: int) -> dict[str, str]:
    data = nir_mixtures(0, count, _CHANNELS)
    arrays = {"X": data.values, "axis": data.wavelength_nm, "Y": data.concentrations}
    np.savez(file := io.BytesIO(), **arrays, analytes=list("abc"), axis_unit="nm")
    stored = created(server.client.post("/v1/datasets", files={"files": ("nir.npz", file)}))
    source = {"dataset_id": stored["id"]}
    options = {"name": f"nir-{count}", "method": {"name": "pls"}, "approve": True}
    calibration = timed_post(server, "/v1/calibrations", source | options)[1]["id"]
    prediction = timed_post(server, f"/v1/calibrations/{calibration}/predictions", source)[1]["id"]
    return {
        "spectra": f"/datasets/{stored['id']}",
        "calibration": f"/calibrations/{calibration}",
        "run": f"/predictions/{prediction}",
    }


def _seconds(browser: httpx.Client, path: str) -> float:
    return _clocked(lambda: browser.get(path).raise_for_status())


def _clocked(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _page_times(browser: httpx.Client, path: str) -> tuple[float, float]:
    plots = Page(browser.get(path)).values("img", "src")
    page = statistics.median(_seconds(browser, path) for _ in range(5))
    return page, sum(_seconds(browser, plot) for plot in plots)


def _predictions_while_drawing(client: httpx.Client) -> Row:
    """The plot is a control chart, which is never cached."""
    calibration, spectra = fitted(client)["id"], unknowns(1)
    url = f"/v1/calibrations/{calibration}"
    predict = partial(client.post, f"{url}/predictions", json={"spectra": spectra})
    created(predict())
    late = {"samples": [{"id": "s0", "concentrations": {"a": 1}}]}
    client.post(f"{url}/references", json=late).raise_for_status()
    stop, drawn = threading.Event(), []

    def draw() -> None:
        while not stop.is_set():
            drawn.append(client.get(f"{url}/plots/control_chart").raise_for_status())

    def latencies() -> list[float]:
        return [_clocked(lambda: created(predict())) for _ in range(_PREDICTIONS)]

    quiet, busy = [], []
    for _ in range(_TURNS):  # so that any other load on the machine falls on both alike
        quiet += latencies()
        stop.clear()
        (thread := threading.Thread(target=draw)).start()
        try:
            busy += latencies()
        finally:
            stop.set()
            thread.join()
    alone, beside = 1000 * np.percentile([quiet, busy], [50, 95], axis=1).T
    ratio = beside[0] / alone[0]
    details = (
        f"median {beside[0]:.1f} against {alone[0]:.1f} ms; 95th percentile {beside[1]:.1f} "
        f"against {alone[1]:.1f} ms; {len(drawn)} plots"
    )
    workload = "A prediction's time while plots are drawn without pause"
    return Row(workload, f"{ratio:.2f}x", "<= 1.5x", bool(ratio <= 1.5), details)
