"""The ensembles and selections as plain loops over ikpls, with the solvers' random draws.

The tests take them for an independent implementation, and the benchmarks for the peer.
"""

import contextlib
import io
from itertools import combinations

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS as FastCrossValidation
from ikpls.numpy import PLS

CENTRE_ONLY = {"scale_X": False, "scale_Y": False}


class Loops:
    """`compress` is the expert's trick for wide data: fit on the triangle of a QR of X'."""

    def __init__(self, components, *, algorithm=1, compress=False):
        self.components, self.algorithm, self.compress = components, algorithm, compress
        # Indexing makes a copy already, so the peer need not make another.
        self.model = PLS(algorithm=algorithm, copy=False, **CENTRE_ONLY)

    def bagging(self, x, y, *, members, seed):
        """The mean coefficients and intercept."""
        x, expand = self._compressed(x)
        random, total, level = np.random.default_rng(seed), 0, 0
        for _ in range(members):
            own, intercept = self._fit(x, y, random.integers(len(y), size=len(y)))
            total, level = total + own, level + intercept
        return expand(total / members), level / members

    def boosting(self, x, y, *, members, seed):
        """The coefficients, intercepts and votes of the rounds that were kept."""
        x, expand = self._compressed(x)
        kept, runs, weights = [], 0, None
        for _ in range(members):
            if weights is None:
                random, weights = np.random.default_rng([seed, runs]), np.full(len(y), 1 / len(y))
                runs += 1
            rows = np.repeat(np.arange(len(y)), random.multinomial(len(y), weights))
            own, intercept = self._fit(x, y, rows)
            losses = np.abs(x @ own + intercept - y)
            losses /= losses.max()
            if (loss := weights @ losses) >= 0.5:
                weights = None
                continue
            beta = loss / (1 - loss)
            kept.append((own, intercept, np.log(1 / beta)))
            weights = weights * beta ** (1 - losses)
            weights /= weights.sum()
        coefficients, intercepts, votes = map(np.array, zip(*kept, strict=True))
        return expand(coefficients), intercepts, votes

    def intervals(self, x, y, folds, *, intervals, sizes):
        """The best channels, their count of components, and their error."""
        parts = np.array_split(np.arange(x.shape[1]), intervals)
        subsets = (np.concatenate(each) for size in sizes for each in combinations(parts, size))
        return self._best(x, y, folds, subsets)

    def cars(self, x, y, folds, *, runs, seed):
        """As `intervals`. A subset that a run leaves unchanged is validated once."""
        (samples, width), random = x.shape, np.random.default_rng(seed)
        subsets, left = [np.arange(width)], x
        for run in range(runs):
            rows = random.permutation(samples)[: round(0.8 * samples)]
            merit = np.abs(self._fit(left, y, rows)[0])
            quota = round(width * (2 / width) ** (run / (runs - 1)))
            merit[np.argsort(-merit)[quota:]] = 0
            survives = random.multinomial(width, merit / merit.sum()) > 0
            if not survives.all():
                subsets.append(subsets[-1][survives])
                left = left[:, survives]
        return self._best(x, y, folds, subsets[::-1])

    def _compressed(self, x):
        if not self.compress:
            return x, lambda coefficients: coefficients
        basis, triangle = np.linalg.qr(x.T)
        return triangle.T.copy(), lambda coefficients: coefficients @ basis.T

    def _fit(self, x, y, rows):
        model = self.model.fit(x[rows], y[rows], min(self.components, x.shape[1]))
        own = model.B[-1, :, 0].copy()
        return own, model.Y_mean.item() - model.X_mean[0] @ own

    def _best(self, x, y, folds, subsets):
        found = []
        for channels in subsets:
            errors = np.sqrt(self._squared_errors(x[:, channels], y, folds) / len(y))
            found.append((channels, errors.argmin() + 1, errors.min()))
        return min(found, key=lambda each: each[2])

    def _squared_errors(self, x, y, folds):
        count = min(self.components, x.shape[1])
        if self.compress and x.shape[1] > len(x):
            x = np.linalg.qr(x.T, mode="r").T
        if self.algorithm == 2:
            model = FastCrossValidation(algorithm=2, **CENTRE_ONLY)
            with contextlib.redirect_stdout(io.StringIO()):
                by_fold = model.cross_validate(x, y, count, folds, _squares, n_jobs=1, verbose=0)
            return sum(by_fold.values())
        return sum(
            _squares(y[out, None], self.model.fit(x[~out], y[~out], count).predict(x[out]))
            for out in folds == np.unique(folds)[:, None]
        )


def _squares(known, found):
    return np.sum((found - known) ** 2, axis=(1, 2))
