"""From rows and settings to a hidden layer: which learning steps run, and on which rows."""

from dataclasses import replace

import numpy as np

from .basis import Basis
from .blocks import Array
from .centers import default_count, kmeans, orthogonal_least_squares
from .exact import ExactSystem, IllConditionedError
from .learning import Guess, by_value
from .norms import WeightedNorm
from .restarts import WidthSearch
from .rows import Rows, choose, group
from .settings import Settings

# An exact network learns its norm on samples of these sizes in turn.
PILOT, SURVEY, FINAL = 400, 2000, 5000
# A generalized network learns on as many rows as keep G within this many numbers.
BUDGET = 25_000_000


def _exact_norm(learner: WidthSearch) -> Guess:
    everything, guess = learner.rows, Guess(learner.base)
    if not learner.informed:
        return guess
    rng = np.random.default_rng(0)
    rows = everything.sample(PILOT if len(everything) > 1.5 * PILOT else len(everything), rng)
    guess = learner.first_guess(rows, guess)
    if len(rows) < len(everything):
        rows = everything.sample(SURVEY, rng)
        # More rows can reveal detail that the pilot took for noise.
        finest = 1 / max(guess.sharpness.max(), 1.0)
        rivals = learner.scan(rows, guess, finest / 3, 3.0)[:1]
        if rivals:
            guess = min(learner.rate(rows, guess), *rivals, key=by_value)
        guess = learner.refine(rows, guess)
    if len(rows) < len(everything):
        rows = everything.sample(FINAL, rng)
        guess = learner.refine(rows, guess)
    return learner.turn(rows, guess) if learner.form == "full" else guess


def exact_system(rows: Rows, settings: Settings) -> ExactSystem:
    """Put a center at each distinct input, and learn the norm if it is not given."""
    sites = rows.sites()

    def system(norm: WeightedNorm) -> ExactSystem:
        return ExactSystem(settings.basis(norm, sites[0].X, sites[0].X), rows, sites)

    if isinstance(settings.width, WeightedNorm):
        return system(settings.width)
    learner = WidthSearch(sites[0] if settings.lam == 0 else rows.merged()[0], settings)
    norm = learner.norm(_exact_norm(learner))
    if settings.lam == 0 and not settings.kernel.scale_free:
        # The likeliest width for smooth data is often too wide to interpolate with.
        for narrowing in 1.3 ** np.arange(30):
            trial = system(WeightedNorm(norm.C * narrowing))
            try:
                trial.solve(0.0)
            except IllConditionedError:
                continue
            return trial
    return system(norm)


def _first_centers(
    learner: WidthSearch, points: Array, count: int, placement: str, rng: np.random.Generator
) -> Array:
    if placement == "random" or count >= len(points):
        return points[choose(len(points), count, rng)]
    return kmeans(points, learner.norm(Guess(learner.base)).C, count, rng)


def _learn(
    learner: WidthSearch, points: Array, centers: Array, placement: str, rng: np.random.Generator
) -> tuple[Guess, Array]:
    """Learn the norm, and improve the centers unless the placement is "fixed"."""
    count, form = len(centers), learner.form
    guess = Guess(learner.base, learner.inward(centers))
    if not learner.informed:
        return guess, centers
    pilot = learner.rows.sample(max(4 * count, 2000), rng)
    final = learner.rows.sample(max(BUDGET // count, len(pilot)), rng)
    if form:
        guess = learner.first_guess(pilot, guess)
    if placement == "learned":
        start = learner.rate(final, learner.reopened(guess, 3))
        guess = learner.descend(final, start, form, move=True, steps=200)
        assert guess.centers is not None
        return guess, learner.outward(guess.centers)
    if placement == "ols":
        pool = points[rng.permutation(len(points))[: max(4 * count, 2000)]]
        sample = learner.rows.sample(max(BUDGET // len(pool), len(pool)), rng)
        candidates = replace(learner.basis(guess.metric, learner.inward(pool)), stretch=None)
        centers = pool[orthogonal_least_squares(candidates, sample, count)]
        guess = replace(guess, centers=learner.inward(centers))
    elif placement == "kmeans" and form in ("diagonal", "full") and len(learner.base) > 1:
        # Clusters in the learned norm spend no centers on inputs that do not matter.
        again = kmeans(points, learner.norm(guess).C, count, rng)
        rival = learner.descend(pilot, replace(guess, centers=learner.inward(again)), "diagonal")
        if rival.value < guess.value:
            guess, centers = rival, again
    if form and (len(final) > len(pilot) or placement == "ols"):
        guess = learner.refine(final, guess)
    return (learner.turn(final, guess) if form == "full" else guess), centers


def generalized_basis(
    rows: Rows,
    settings: Settings,
    centers: Array | int | None,
    placement: str,
    rng: np.random.Generator,
) -> Basis:
    """Place the centers unless they are given, and learn what the settings leave open."""
    move, given = placement == "learned", isinstance(centers, np.ndarray)
    fixed = settings.width if isinstance(settings.width, WeightedNorm) else None
    if isinstance(centers, np.ndarray) and fixed and not move:
        return settings.basis(fixed, centers, np.r_[rows.X, centers])
    distinct = rows.merged()[0]
    # Held at λ = 0, the criterion would widen the units until rounding did the smoothing.
    learner = WidthSearch(distinct, replace(settings, lam=settings.lam or "reml"))
    points = distinct.sites()[0].X
    if not isinstance(centers, np.ndarray):
        wanted = centers or default_count(len(distinct))
        centers = _first_centers(learner, points, wanted, placement, rng)
    count = len(centers)
    if settings.stretch is not None and len(settings.stretch) != count:
        raise ValueError(f"width has {len(settings.stretch)} rows, but there are {count} centers.")
    if not move and count >= len(points) and len(group(np.r_[centers, points])[0]) <= count:
        # With a center on every row this is the exact network, whose criterion is cheaper.
        return settings.basis(fixed or exact_system(rows, settings).basis.norm, centers, points)
    if given and not move:
        placement = "fixed"
    guess, centers = _learn(learner, points, centers, placement, rng)
    span = np.r_[rows.X, centers] if given else points
    return settings.basis(fixed or learner.norm(guess), centers, span)
