import numpy as np
from sklearn.linear_model import LinearRegression

from nearfield.models.temperature import TemperatureLaw


def test_effects_that_multiply_the_activation_term_are_learnt_by_a_straight_line():
    def melts(parts, celsius):
        X = np.column_stack([np.repeat(parts, len(celsius), axis=0), np.tile(celsius, len(parts))])
        return X, -2.5 + 4000 * np.exp(X[:, :2] @ [0.3, -0.2]) / (X[:, 2] - 250)

    parts = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    law = TemperatureLaw(LinearRegression(), LinearRegression(), 2).fit(*melts(parts[:60], [1000, 1100, 1200]))
    X, truth = melts(parts[60:], [900, 1100, 1300])
    at_middle = X[:, 2] == 1100
    unbent = LinearRegression().fit(*melts(parts[:60], [1100])).predict(X[at_middle])
    assert np.abs(law.predict(X) - truth).mean() < np.abs(unbent - truth[at_middle]).mean() / 5
