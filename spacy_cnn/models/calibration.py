"""Platt scaling: a slope and an intercept on the log-odds of a probability."""

from collections.abc import Sequence

import numpy

UNCALIBRATED = (1.0, 0.0)
_PRIOR = 5.0  # Pull towards no change, which steadies a fit on a few dozen aspects.


def sigmoid(scores: numpy.ndarray) -> numpy.ndarray:
    """Turn log-odds into probabilities, without overflow."""
    return 0.5 + 0.5 * numpy.tanh(scores / 2)


def calibrate(probabilities: numpy.ndarray, calibration: Sequence[float]) -> numpy.ndarray:
    """Apply a slope and an intercept."""
    slope, intercept = calibration
    return sigmoid(slope * _log_odds(probabilities) + intercept)


def fit_calibration(probabilities: numpy.ndarray, hits: numpy.ndarray) -> list[float]:
    """Find the slope and intercept that best predict which of the guesses were right (`hits`)."""
    X = numpy.stack([_log_odds(probabilities), numpy.ones(len(hits))], axis=1)
    fitted = numpy.array(UNCALIBRATED)
    # Böhning's bound on the curvature: slower than Newton's steps, but it cannot overshoot.
    inverse = numpy.linalg.inv(X.T @ X / 4 + _PRIOR * numpy.eye(2))
    for _ in range(300):
        errors = calibrate(probabilities, fitted.tolist()) - hits
        fitted -= inverse @ (X.T @ errors + _PRIOR * (fitted - UNCALIBRATED))
    return fitted.tolist()


def _log_odds(probabilities: numpy.ndarray) -> numpy.ndarray:
    return numpy.log((probabilities + 1e-6) / (1 + 1e-6 - probabilities))
