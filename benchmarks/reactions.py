"""The accuracy of curve resolution: the paper's reaction, measured series, and monitoring."""

from collections.abc import Iterator

import numpy as np

from app.solvers.columns import congruence
from app.solvers.reaction_simulation import DISTINCT_BANDS, PAPER_RATES, reaction
from app.solvers.resolution.principal import principal_components
from app.solvers.resolution.starts import starting_spectra
from benchmarks.harness import Row
from tests.support import public_data
from tests.support import reactions as series
from tests.support.payloads import one_way
from tests.support.reactions import constants, kinetic, mcr, profile, resolved, timed_spectra
from tests.support.resolution_peers import pymcr

_SEEDS = range(10_000, 10_020)
_COMPARED = {
    "FastICA": {"name": "fastica"},
    "JADE": {"name": "jade"},
    "MCR-ALS": mcr(),
    "JADE -> MCR-ALS": mcr(start="jade"),
    "JADE -> MCR-ALS, closure and unimodality": mcr(start="jade", closure=1, unimodal=True),
}


def run() -> Iterator[Row]:
    for rates in PAPER_RATES:
        yield from _kinetics(rates)
        yield from (_compared(rates, name, method) for name, method in _COMPARED.items())
    yield _slow_first()
    yield from _monitoring()
    if public_data.FOLDER.exists():
        yield _bijlsma()
        yield from _pesticides()
        yield _toolbox_example()


def _kinetics(rates: tuple[float, float]) -> Iterator[Row]:
    ranks, misses, errors, alike = [], [], [], []
    for batch in (reaction(seed, rates) for seed in _SEEDS):
        found = resolved(timed_spectra(batch), kinetic())
        ranks.append(found["rank"])
        misses.append(np.abs(constants(found["rate_constants"]) - rates))
        errors.append(constants(found["rate_constants"], "standard_error"))
        alike.append(congruence(batch.spectra, profile(found, "spectra")).diagonal().min())
    worst, allowed = np.max(np.divide(misses, rates)), 0.1 if rates[0] == rates[1] else 0.02
    covered = np.mean(np.array(misses) < 1.96 * np.array(errors))
    name, count = f"Kinetic fit, k = {rates}", f"of {len(_SEEDS)} draws"
    yield Row(f"{name}: rank 3", str(ranks.count(3)), "all", set(ranks) == {3}, count)
    details = f"worst {count}; {covered:.0%} within 1.96 standard errors"
    yield Row(f"{name}: constants", f"{worst:.2%}", f"<= {allowed:.0%}", worst <= allowed, details)
    yield Row(f"{name}: spectra", f"{min(alike):.5f}", ">= 0.999", min(alike) >= 0.999, count)


def _compared(rates: tuple[float, float], name: str, method: dict[str, object]) -> Row:
    worst = []
    for batch in (reaction(seed, rates) for seed in _SEEDS):
        found = resolved(timed_spectra(batch), method)
        pairs = ((batch.spectra, "spectra"), (batch.concentrations, "scores"))
        alike = [series.matched_congruences(true, profile(found, key)).min() for true, key in pairs]
        worst.append([*alike, found["ambiguity_percent"] or np.nan])
    spectra, scores, ambiguity = np.median(worst, axis=0)
    details = "the worst species' congruence, median of draws"
    details += "" if np.isnan(ambiguity) else f"; ambiguity {ambiguity:.0f} %"
    return Row(
        f"{name}, k = {rates}: spectra / profiles", f"{spectra:.4f} / {scores:.4f}", details=details
    )


def _slow_first() -> Row:
    batches = (reaction(seed, (0.08, 0.8), bands=DISTINCT_BANDS) for seed in _SEEDS)
    fits = [constants(resolved(timed_spectra(b), kinetic())["rate_constants"]) for b in batches]
    right = sum(first < second for first, second in fits)
    return Row("k1 < k2, distinct bands: right order first", str(right), "all", right == len(fits))


def _monitoring() -> Iterator[Row]:
    at_six = [0, 10, 20, 35, 60, 95]
    for name, rates, rows, method in (
        ("kinetics", PAPER_RATES[1], [], kinetic(initial={"A": 1})),
        ("six references with errors of 1 %", PAPER_RATES[1], at_six, mcr()),
        ("closure alone", PAPER_RATES[1], [], mcr(closure=1, species=["A", "B", "C"])),
        ("kinetics with the order open", (0.08, 0.8), [], kinetic(initial={"A": 1})),
    ):
        outcomes = []
        for seed in _SEEDS:
            first, following = (
                reaction(seed, rates),
                reaction(2 * seed, (0.5, 0.15), initial=(0.9,)),
            )
            known = series.references_at(first, rows, error=0.01, seed=seed)
            found = series.follower(timed_spectra(first, known), method)(timed_spectra(following))
            outcomes.append(series.delivered(found, following.concentrations))
        verdicts, holds = map(np.concatenate, zip(*outcomes, strict=True))
        total = len(_SEEDS) * following.concentrations.size
        details = (
            f"{np.sum(verdicts == 'ok') / total:.0%} ok, {1 - len(holds) / total:.0%} rejected"
        )
        workload = f"Next batch, by {name}: intervals that hold"
        yield Row(workload, f"{holds.mean():.1%}", ">= 94 %", holds.mean() >= 0.94, details)


def _bijlsma() -> Row:
    data = public_data.load("kin_bijlsma")
    spectra = one_way(data["axis"], data["X"], time=(data["time"] / 60).tolist())
    found = resolved(spectra, kinetic(), preprocessing=[{"name": "ranges", "ranges": [[300, 500]]}])
    details = ", ".join(
        f"{k['name']} = {k['value']:.5f} ± {k['standard_error']:.5f}"
        for k in found["rate_constants"]
    )
    lack = found["lack_of_fit_percent"]
    return Row(
        "Two-step reaction: lack of fit", f"{lack:.4f} %", "<= 0.05 %", lack <= 0.05, details
    )


def _pesticides() -> Iterator[Row]:
    data = public_data.load("kin_hplc_pesticides")
    both, pure = np.array([data["X"], data["X_run2"]]), data["pure_spectra"].T
    values = both.reshape(-1, len(pure))
    start = starting_spectra("purest_spectra", principal_components(values), 3, ())
    for name, options in (("", {}), (", unimodal", {"unimodal": True})):
        found = resolved(series.measured_runs(both), mcr(components=3, **options))
        ours = series.matched_congruences(pure, profile(found, "spectra"))
        yield Row(
            f"Pesticides{name}",
            _listed(ours),
            details=f"{found['lack_of_fit_percent']:.3f} % lack of fit",
        )
    for iterations in (50, 300, 2000):
        concentrations, spectra = pymcr(values, start, iterations)
        lack = 100 * np.linalg.norm(values - concentrations @ spectra.T) / np.linalg.norm(values)
        theirs = _listed(series.matched_congruences(pure, spectra))
        yield Row(
            f"Pesticides, pyMCR, {iterations} iterations",
            theirs,
            details=f"{lack:.3f} % lack of fit",
        )


def _toolbox_example() -> Row:
    data = public_data.load("kin_als2004")
    found = resolved(series.measured_runs(data["X_runs"]), mcr(unimodal=True))
    alike = series.matched_congruences(data["spure"].T, profile(found, "spectra"))
    details = f"rank {found['rank']}, {found['lack_of_fit_percent']:.2f} % lack of fit"
    return Row(
        "The MCR-ALS toolbox's four runs, against its own estimates",
        _listed(alike),
        details=details,
    )


def _listed(congruences: np.ndarray) -> str:
    return ", ".join(f"{each:.4f}" for each in congruences)
