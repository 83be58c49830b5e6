"""Following a batch: each spectrum is read by itself, with the resolved spectra."""

from typing import Literal

import numpy as np

from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.first_order.findings import of_preprocessing
from app.analysis.preprocessing.chain import Chain
from app.analysis.resolution.judgement import AMBIGUOUS_PERCENT
from app.solvers.resolution.likelihood import NORMAL_95
from app.solvers.resolution.monitor import Monitor, Reading
from app.solvers.types import Array, Progress

OVERLAP = 3.0
"""How much more of a foreign spectrum may pass for one species than shows in the residual."""
_ABOVE_ERROR = 4.0  # below it, ambiguity is only the uncertainty of the references
_MOST_MISSING = 0.2
_REJECTION_MULTIPLE = 10.0  # of the warning limit of Q
_NEW_SPECIES = (
    "The resolved spectra leave {} of this spectrum than of those they came from. Look for a new "
    "species, a drifting baseline or another instrument."
)


class McrPredictor(Predictor):
    family: Literal["mcr"] = "mcr"
    channels: Array
    chain: Chain
    monitor: Monitor
    species: list[int]
    """The component of each analyte."""
    heights: Array
    """Each component's highest concentration in the series."""
    degrees_of_freedom: int
    lacks_species: bool
    """The series showed more species than were resolved."""

    def operations_per_sample(self) -> int:
        steps = self.chain.operations_per_sample(len(self.channels))
        return steps + 4 * self.monitor.spectra.size + self.monitor.mixings.size

    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        measured = unknowns.values[:, self.channels]
        # A wild spectrum may overflow; it is then beyond every limit, and rejected.
        with np.errstate(over="ignore", invalid="ignore"):
            prepared = self.chain.apply(measured)
            reading = self.monitor.read(prepared)
            lost = np.isnan(prepared).mean(axis=1)
            reading.amounts[lost > _MOST_MISSING] = np.nan
            foreign, findings = self._foreign_signal(reading)
            findings += _of_losses(lost, measured)
            return [self._estimates(reading, at, foreign, findings) for at in self.species]

    def _foreign_signal(self, reading: Reading) -> tuple[Array, list[Finding]]:
        """Its length in each spectrum whose residual is above a limit, and zero in the others."""
        typical, warning = np.transpose([(e.typical, e.warning) for e in self.monitor.limits])
        residuals = reading.residuals.T
        is_raised = (residuals > warning).any(axis=1)
        is_far = ~(residuals[:, 0] <= _REJECTION_MULTIPLE * warning[0])
        excess = np.sqrt((residuals - typical).max(axis=1).clip(0))
        return excess * is_raised, [
            Finding("new_species", "rejected", _NEW_SPECIES.format("far more"), is_far),
            Finding(
                "new_species",
                "warning",
                _NEW_SPECIES.format("more") + " The interval is wider for that.",
                is_raised & ~is_far,
            ),
            Finding(
                "unresolved_species",
                "warning",
                "The calibration's series held more species than were resolved. The interval is "
                "wider for that.",
                np.full(len(is_far), self.lacks_species),
            ),
        ]

    def _estimates(
        self, reading: Reading, at: int, foreign: Array, findings: list[Finding]
    ) -> Estimates:
        """Bounds are added in full, as the truth is as likely at their edge as within."""
        error = reading.error[:, at] + OVERLAP * foreign * reading.gain[:, at] / NORMAL_95
        ambiguity, (q_limits, broad_limits) = reading.ambiguity[:, at], self.monitor.limits
        height = np.maximum(self.heights[at], reading.amounts[:, at])
        ambiguous = Finding(
            "ambiguous_resolution",
            "warning",
            "Other resolutions of the calibration's series fit as well and give other values. The "
            "interval spans them.",
            (2 * ambiguity > AMBIGUOUS_PERCENT / 100 * height) & (ambiguity > _ABOVE_ERROR * error),
        )
        return Estimates(
            value=reading.amounts[:, at],
            standard_error=error + ambiguity / NORMAL_95,
            degrees_of_freedom=np.full(len(error), self.degrees_of_freedom),
            blank_error=error + reading.blank_ambiguity[:, at] / NORMAL_95,
            noise_error=np.sqrt(self.monitor.variance) * reading.gain[:, at],
            findings=[*findings, ambiguous],
            diagnostics={
                "q_residual": reading.residuals[0],
                "q_residual_limit": np.full(len(error), q_limits.warning),
                "q_residual_rejection_limit": np.full(
                    len(error), _REJECTION_MULTIPLE * q_limits.warning
                ),
                "broad_residual": reading.residuals[1],
                "broad_residual_limit": np.full(len(error), broad_limits.warning),
                "ambiguity": ambiguity,
            },
        )


def _of_losses(lost: Array, measured: Array) -> list[Finding]:
    too_many, had_gaps = lost > _MOST_MISSING, np.isnan(measured.sum(axis=1))
    return [
        of_preprocessing(too_many & ~had_gaps),
        Finding(
            "too_many_missing_cells",
            "rejected",
            "Too much of this spectrum is missing, or a step cannot do without what is.",
            too_many & had_gaps,
        ),
        Finding(
            "missing_cells",
            "warning",
            "Channels without a usable value were left out. The interval allows for that.",
            (lost > 0) & ~too_many,
        ),
    ]
