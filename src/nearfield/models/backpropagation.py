"""Training a stack of small networks as one: linear layers, batch normalisation, ReLU, squared error, Adam.

Every array has one entry per network along its first axis, and rows along its last. A small network's time goes
into starting array operations, not into arithmetic, so a stack costs little more than one.
"""

from itertools import pairwise

import numpy as np

VARIANCE_FLOOR = 1e-5
BATCH_ROWS = 1024
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.999

# The weights, the gain (after normalising) and the shift of a layer. The output layer is not normalised.
Layer = tuple[np.ndarray, np.ndarray, np.ndarray]


def layers_of(parameters: np.ndarray, widths: list[int]) -> list[Layer]:
    """Return views of each network's flat `parameters`, for layers of `widths` from the input to the output."""
    layers, start = [], 0
    for inputs, units in pairwise(widths):
        end = start + units * (inputs + 2)
        block, start = parameters[:, start:end].reshape(-1, units, inputs + 2), end
        layers.append((block[:, :, :-2], block[:, :, -2:-1], block[:, :, -1:]))
    return layers


def initial_parameters(widths: list[int], rng: np.random.Generator) -> np.ndarray:
    """Return one network's flat parameters: weights uniform within 1/√inputs, gains of 1, no shifts."""
    blocks = [
        np.column_stack([rng.uniform(-1, 1, (units, inputs)) / inputs**0.5, np.ones(units), np.zeros(units)])
        for inputs, units in pairwise(widths)
    ]
    return np.concatenate([block.ravel() for block in blocks])


def backpropagate(layers: list[Layer], slopes: list[Layer], X: np.ndarray, y: np.ndarray) -> None:
    """Write the gradient of each network's mean squared error into `slopes`."""
    rows = X.shape[-1]
    ones, trail, signal = np.ones((rows, 1), X.dtype), [], X
    for weights, gain, shift in layers[:-1]:
        centred = weights @ signal
        centred -= centred @ ones / rows
        precision = (np.vecdot(centred, centred)[..., None] / rows + VARIANCE_FLOOR) ** -0.5
        trail.append((signal, centred, precision))
        signal = centred * (gain * precision)
        signal += shift
        np.maximum(signal, 0, out=signal)

    weights, _, shift = layers[-1]
    error = (weights @ signal + shift - y) * (2 / rows)
    slopes[-1][0][:], slopes[-1][2][:] = error @ signal.mT, error @ ones
    error = weights.mT * error
    for index in reversed(range(len(trail))):
        (weights, gain, _), (weight_slope, gain_slope, shift_slope) = layers[index], slopes[index]
        error *= signal > 0
        signal, centred, precision = trail[index]
        shift_slope[:], gain_slope[:] = error @ ones, np.vecdot(error, centred)[..., None] * precision
        # Each row also moves the batch's mean and variance.
        centred *= gain_slope * precision / rows
        error -= centred
        error -= shift_slope / rows
        weight_slope[:] = gain * precision * (error @ signal.mT)
        if index:
            error = (gain * precision * weights).mT @ error


def train(
    X: np.ndarray, y: np.ndarray, widths: list[int], steps: int, rates: np.ndarray, decays: np.ndarray, seeds: list[int]
) -> list[Layer]:
    """Return the layers after `steps` of Adam, with each network's own learning rate, L2 decay and seed."""
    generators = [np.random.default_rng(seed) for seed in seeds]
    parameters = np.array([initial_parameters(widths, rng) for rng in generators], np.float32)
    gradient, velocity, power = np.zeros((3, *parameters.shape), np.float32)
    layers, slopes = layers_of(parameters, widths), layers_of(gradient, widths)
    X, y = np.ascontiguousarray(X, np.float32), np.ascontiguousarray(y, np.float32)
    rates, decays = rates.astype(np.float32)[:, None], decays.astype(np.float32)[:, None]
    for step in range(1, steps + 1):
        backpropagate(layers, slopes, *_batch(X, y, generators))
        gradient += decays * parameters
        velocity += (1 - MOMENTUM) * (gradient - velocity)
        power += (1 - SQUARE_MOMENTUM) * (gradient * gradient - power)
        # The rate falls in a straight line, so that the last steps settle.
        pace = (1 - (step - 1) / steps) * (1 - SQUARE_MOMENTUM**step) ** 0.5 / (1 - MOMENTUM**step)
        parameters -= pace * rates * velocity / (np.sqrt(power) + 1e-8)
        # A decayed unit would sink into subnormal numbers, on which processors are a hundred times slower.
        parameters *= np.abs(parameters) > 1e-10
    return layers


def fold_normalisation(layers: list[Layer], X: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each layer's plain weights and biases, which normalise as the whole of X does."""
    folded, signal = [], X
    for weights, gain, shift in layers[:-1]:
        raw = weights @ signal
        stretch = gain / np.sqrt(raw.var(axis=-1, keepdims=True) + VARIANCE_FLOOR)
        bias = shift - stretch * raw.mean(axis=-1, keepdims=True)
        folded.append((stretch * weights, bias))
        signal = np.maximum(stretch * raw + bias, 0)
    return [*folded, (layers[-1][0].astype(float), layers[-1][2].astype(float))]


def _batch(X: np.ndarray, y: np.ndarray, generators: list[np.random.Generator]) -> tuple[np.ndarray, np.ndarray]:
    if X.shape[-1] <= BATCH_ROWS:
        return X, y
    picks = [rng.integers(X.shape[-1], size=BATCH_ROWS) for rng in generators]
    X, y = (np.array([table.take(rows, axis=1) for table, rows in zip(part, picks, strict=True)]) for part in (X, y))
    return X, y
