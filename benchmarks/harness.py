"""Timing, and the row that every benchmark reports."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    workload: str
    measured: str
    target: str = ""
    met: bool | None = None
    details: str = ""


def timed(work: Callable[[], T], *, repeats: int = 5) -> tuple[float, T]:
    """The least CPU time in seconds over some runs, and the last run's result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def speed_up(workload: str, *, ours: float, peer: float, target: float, details: str) -> Row:
    """A row that compares two times in seconds."""
    times = f"{ours * 1e3:.4g} ms against {peer * 1e3:.4g} ms"
    ratio = peer / ours
    return Row(workload, f"{ratio:.1f}x", f">= {target:g}x", ratio >= target, f"{times}; {details}")


def within(workload: str, *, ours: float, floor: float, target: float, details: str = "") -> Row:
    """A row for a time in seconds that should stay near a floor."""
    times = f"{ours * 1e3:.4g} ms against {floor * 1e3:.4g} ms"
    ratio = ours / floor
    return Row(
        workload,
        f"{ratio:.2f}x",
        f"<= {target:g}x",
        ratio <= target,
        f"{times}; {details}".strip("; "),
    )


def at_most(workload: str, measured: float, target: float, unit: str, details: str = "") -> Row:
    return Row(
        workload, f"{measured:.3g} {unit}", f"<= {target:g} {unit}", measured <= target, details
    )
