"""A system together with its λ: what an estimator has once it is fitted."""

from functools import cached_property

import numpy as np

from .blocks import Array
from .inputs import Schema
from .network import Network
from .path import RegularizationPath
from .search import Choice
from .system import System, lost

FEW = 5000  # more centers than this, and a fit lets go of its factorizations


class Fit:
    """Each result is computed when first asked for, so ``partial_fit`` pays only for its sums."""

    def __init__(self, system: System, rule: str | float, schema: Schema) -> None:
        self.system, self.rule, self.schema = system, rule, schema

    @property
    def path(self) -> RegularizationPath:
        return RegularizationPath(self.system, self.schema)

    @cached_property
    def choice(self) -> Choice | None:
        return self.path.search(self.rule) if isinstance(self.rule, str) else None

    @property
    def lam(self) -> float:
        return self.choice.lam if self.choice else float(self.rule)

    @cached_property
    def network(self) -> Network:
        return self.system.solve(self.lam)

    @cached_property
    def statistics(self) -> tuple[float, Array, Array]:
        """tr A, and each output's σ² and prior scale."""
        system, path = self.system, RegularizationPath(self.system)
        noise = path.noise_std(self.lam) ** 2
        if self.lam > 0:
            return float(path.edf(self.lam)), noise, noise / self.lam
        # An interpolant's σ²/λ is the limit that the modes alone give it.
        lam, modes = system.read(0), system.reduction
        prior = modes.misfit(lam).squares[0] / max(lam[0] * lost(modes.mu, lam).sum(), 1e-300)
        return float(path.edf(0)), noise, prior

    def finish(self) -> "Fit":
        """Solve now, so that any error belongs to ``fit``."""
        _ = self.network, self.choice and self.system.reduction
        if len(self.system.basis) > FEW:
            self.system.__dict__ = self.system.__getstate__()
        return self

    def deviation(self, X: Array) -> Array:
        _, noise, prior = self.statistics
        if np.isinf(noise).any():
            return np.tile(noise, (len(X), 1))
        return np.sqrt(self.system.variance(X, self.lam, noise, prior))
