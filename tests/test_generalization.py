import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.kernel_ridge import KernelRidge

from rbfbook import GeneralizedRBFNetwork, RegularizationNetwork, datasets
from rbfbook.generalization import (
    approximation_estimation,
    exact_bias_variance,
    simulate_bias_variance,
)

X, TEST, LAMS = np.r_[np.linspace(0, 1, 30), 0.0], np.linspace(0, 1, 47), [1e-3, 0.3, 20]


def test_exact_split_agrees_with_simulation(make):
    arguments = make(width=0.15), X, datasets.sine, 0.3, TEST, LAMS
    exact = exact_bias_variance(*arguments)
    simulated = simulate_bias_variance(*arguments, draws=20_000)
    assert_allclose(simulated.variance, exact.variance, rtol=0.03)
    assert_allclose(simulated.bias2, exact.bias2, rtol=0.03, atol=1e-5)
    assert_allclose(exact.error, exact.bias2 + exact.variance + 0.09)


def test_one_factorization_equals_a_loop_over_another_library():
    net = RegularizationNetwork(width=0.15, degree=-1)
    quick = simulate_bias_variance(net, X, datasets.sine, 0.3, TEST, LAMS, draws=20)
    for i, lam in enumerate(LAMS):
        ridge = KernelRidge(kernel="rbf", gamma=0.5 / 0.15**2, alpha=lam)
        slow = simulate_bias_variance(ridge, X, datasets.sine, 0.3, TEST, draws=20)
        assert_allclose(quick.mean_fit[i], slow.mean_fit, atol=1e-9)
        assert_allclose(quick.pointwise_variance[i], slow.pointwise_variance, rtol=1e-7)


def test_a_constant_through_two_points_of_a_parabola():
    def draw(rng):
        return rng.uniform(-1, 1, 2)

    test = np.linspace(-1, 1, 2001)
    split = simulate_bias_variance(DummyRegressor(), draw, np.square, 0, test, draws=1500)
    assert_allclose([split.bias2, split.variance], [4 / 45, 2 / 45], rtol=0.1)


def test_estimation_error_of_least_squares_counts_the_parameters():
    centers = [0.25, 0.75, 0.5, 0.0, 1.0]
    nested = [GeneralizedRBFNetwork(centers=centers[:m], width=0.2, lam=0) for m in (1, 3, 5)]
    best, extra = approximation_estimation(nested, TEST, datasets.sine, 0.3, TEST, draws=300)
    assert (np.diff(best) < 0).all()
    assert_allclose(extra, 0.09 * np.array([2, 4, 6]) / len(TEST), rtol=0.2)


def test_a_fit_that_looks_at_the_targets_is_no_linear_smoother():
    with pytest.raises(ValueError, match="linear smoother"):
        exact_bias_variance(RegularizationNetwork(), X, datasets.sine, 0.3)
    with pytest.raises(ValueError, match="two networks"):
        exact_bias_variance(DummyRegressor(), X, datasets.sine, 0.3)


def test_an_interpolant_that_rounding_would_spoil_is_refused():
    with pytest.raises(ValueError, match="ill-conditioned"):
        exact_bias_variance(RegularizationNetwork(width=0.3), TEST, datasets.sine, 0.2, lam=0)


def test_families_see_the_same_draws_from_a_generator(rng):
    twins = [DummyRegressor(), DummyRegressor()]
    _, extra = approximation_estimation(twins, X, datasets.sine, 1, TEST, draws=5, random_state=rng)
    assert extra[0] == extra[1]
