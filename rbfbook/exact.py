"""The regularization network's system, with a center at every distinct input."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.spatial import KDTree

from .band import Band, Reflections, to_band
from .basis import Basis
from .blocks import Array, product, row_blocks, total
from .eigen import Dense, LowRank
from .factor import Factor, unexplained
from .green import NOT_DEFINITE, GreenMatrix
from .network import Network
from .rows import Index, Rows
from .system import Modes, Reduction, Spectrum, System, Tally, offset_of

TINY = 64  # up to this many centers, eigenvectors cost no more than a band


class IllConditionedError(ValueError):
    """Rounding error would swamp the weights."""

    def __init__(self, lam: float, cause: str) -> None:
        super().__init__(
            f"The system is too ill-conditioned to solve at lam={lam:g}: {cause}. Use a larger "
            "lam (lam='reml' chooses one) or a smaller width, or merge points that nearly coincide."
        )


class ExactSystem(System):
    """(G + λS⁻¹)w + Pc = d with Pᵀw = 0, where S holds the weights.

    This is :eq:`regularized-system`, with the polynomial of
    :eq:`regularized-system-with-polynomial` and the weights of :eq:`sample-weighted-system`.

    Rows that repeat an input share its center: their mean is fitted, and their scatter about it
    is evidence about the noise.
    """

    CACHES = ("eigenvectors", "spectrum", "_reflections", "_factored")
    rows: Rows
    _reflections: Reflections | None = None
    _factored: tuple[float, Factor] | None = None

    def __init__(self, basis: Basis, rows: Rows, sites: tuple[Rows, Index]) -> None:
        self.basis, self.rows = basis, rows
        self.sites, self.member = sites
        self.offset = offset_of(basis, rows)
        self.green = GreenMatrix(basis, self.sites.weight, basis.polynomial.degree)
        targets = (self.sites.Y - self.offset) * self.green.root[:, None]
        self.trend, self.targets = product(self.green.Q.T, targets), self.green.project(targets)

    @property
    def floor(self) -> float:
        return self.green.floor

    @property
    def definite(self) -> bool:
        return self.basis.polynomial.degree >= self.basis.kernel.least_degree

    @cached_property
    def tally(self) -> Tally:
        if not self.definite:
            raise ValueError(
                f"degree must be at least {self.basis.kernel.least_degree} for this kernel to "
                "choose lam or a width, or to give error bars and other statistics."
            )
        scatter = self.rows.weight @ (self.rows.Y - self.sites.Y[self.member]) ** 2
        count = len(self.rows.merged()[0] if len(self.sites) < len(self.rows) else self.rows)
        left = scatter + (self.targets**2).sum(axis=0)
        return Tally(self.trend, left, scatter, count - len(self.sites), count)

    @cached_property
    def eigenvectors(self) -> Dense | LowRank:
        return LowRank.of(self.green) or Dense.of(self.green)

    @cached_property
    def spectrum(self) -> Spectrum:
        mu = self.eigenvectors.values
        if (mu < -1e3 * self.floor).any():
            raise ValueError(NOT_DEFINITE)
        # No mode is exactly null, so that each formula keeps its limit as λ → 0.
        return Spectrum(np.maximum(mu, 1e-3 * self.floor), self.eigenvectors.analyze(self.targets))

    @cached_property
    def reduction(self) -> Reduction:
        """The spectrum if that is cheap or already known, and otherwise a band."""
        green = self.green
        if "spectrum" in vars(self) or len(self.sites) - len(self.trend) <= TINY:
            return self.spectrum
        if low_rank := LowRank.of(green):
            self.eigenvectors = low_rank
            return self.spectrum
        diagonals, self._reflections = to_band(green.build(0.0, green.filler))
        return Band(diagonals, self._reflections(self.targets, transpose=True), green)

    def _factor(self, lam: float) -> Factor:
        """Return the factor at λ, or as near as rounding allows, keeping only the last one."""
        if not self._factored or abs(self._factored[0] - lam) > 1e-29 * self.floor:
            self._factored = self._reflections = None  # frees their memory first
            self._factored = lam, Factor.of(self.green, lam) or Factor.at_least(self.green, lam)
        return self._factored[1]

    def _expand(self, v: Array, trend: Array) -> tuple[Array, Array]:
        weights, coefficients = self.green.expand(v)
        return weights, coefficients + self.green.R @ trend

    def expand(self, gamma: Array, trend: Array) -> tuple[Array, Array]:
        return self._expand(self.eigenvectors.synthesize(gamma), trend)

    def scan(self, function: Callable[[Modes], Any], vectors: Array | None = None) -> Any:
        """Also takes other ``vectors`` on the sites, to stand in for the modes."""
        U = self.eigenvectors.matrix if vectors is None else vectors
        merged, copies = self.rows.merged()

        def modes(block: slice) -> Modes:
            rows, site, share = self.rows[block], self.member[block], merged.weight[copies[block]]
            root = self.green.root[site, None]
            slack, residual = 1 - share / self.sites.weight[site], rows.Y - self.sites.Y[site]
            return Modes(rows, share, self.green.Q[site] / root, U[site] / root, slack, residual)

        return total(map(function, map(modes, row_blocks(len(self.rows), len(self.sites)))))

    def left_out(self, lams: Array, function: Callable[[Rows, Array], Any]) -> Any:
        if len(lams) != 1 or "spectrum" in vars(self):
            return super().left_out(lams, function)
        # For one λ, I − A = λ(K + λI)⁻¹ takes a tenth of the work that eigenvectors do.
        factor = self._factor(lams[0])
        residual = lams * self.green.project(factor.solve(self.targets))

        def block(m: Modes) -> Any:
            return function(m.rows, m.left_out(m.vectors[:, None, 1:], m.vectors[:, :1] ** 2))

        return self.scan(block, np.c_[np.sqrt(lams * factor.inverse_diagonal()), residual])

    def solve_each(self, lams: Array) -> Network:
        if len(lams) and lams.min() < self.floor and (self.spectrum.mu < 1e6 * self.floor).any():
            least = lams.min()
            self._solve_directly(least if least > 1e-29 * self.floor else 0.0)  # only to refuse
        return super().solve_each(lams)

    def solve(self, lam: float) -> Network:
        """Return the fit at λ, from whatever reduction was made to choose it."""
        if lam >= self.floor and "spectrum" in vars(self):
            return super().solve(lam)
        if lam >= self.floor and self._reflections and isinstance(self.reduction, Band):
            v = self._reflections(self.reduction.solve(lam))
            self._reflections = None
            return self.network(*self._expand(v, self.trend))
        return self._solve_directly(lam)

    def _solve_directly(self, lam: float) -> Network:
        """Return the fit at λ from one factorization, or refuse if rounding would spoil it."""
        green = self.green
        if lam == 0:
            self._refuse_twins()
        if self.definite:
            if not (factor := Factor.of(green, lam)):
                if lam > 1e3 * green.floor:
                    raise ValueError(NOT_DEFINITE)
                raise IllConditionedError(lam, "its matrix is singular to machine precision")
            v, self._factored = factor.solve(self.targets), (lam, factor)
            safe = lam >= green.floor or lapack.dpocon(factor.L, green.size, uplo="L")[0] > 1e-16
        else:
            K, work = green.build(lam, green.filler), 64 * len(self.targets)
            K, pivots, v, _ = lapack.dsysv(K, self.targets, work, lower=1, overwrite_a=1)
            safe = lapack.dsycon(K, pivots, green.size, lower=1)[0] > 1e-16
        if not safe:
            raise IllConditionedError(lam, "its condition number exceeds 1e16")
        weights, coefficients = self._expand(v, self.trend)
        # The units' outputs cancel, and each brings its own rounding error.
        error = 1e-16 * self.basis.magnitude * np.sqrt((weights**2).sum(axis=0))
        if (error > (1e-3 if lam else 1e-6) * abs(self.sites.Y - self.offset).max(axis=0)).any():
            raise IllConditionedError(lam, f"its weights reach {abs(weights).max():.0e}")
        return self.network(weights, coefficients)

    def _refuse_twins(self) -> None:
        V = self.basis.V
        for i, j in KDTree(V).query_pairs(3e-10 * np.ptp(V, axis=0).max()):
            first, second = (np.argmax(self.member == site) for site in (i, j))
            raise IllConditionedError(0, f"rows {first} and {second} of X nearly coincide")

    def variance(self, X: Array, lam: float, noise: Array, prior: Array) -> Array:
        factor, variance = self._factor(lam), np.empty((len(X), len(noise)))
        for block in row_blocks(len(X), len(self.basis)):
            Phi, before = factor.features(X[block])
            variance[block] = np.outer(unexplained(Phi, before), prior)
            if lam == 0 and self.tally.rest.any():
                # The interpolant passes through means, which are themselves uncertain.
                cardinal = factor.whiten(Phi.T, transpose=True)
                q = self.basis.polynomial(X[block]) @ self.green.R
                variance[block] += np.outer((cardinal**2).sum(axis=0) + (q**2).sum(axis=1), noise)
        return variance
