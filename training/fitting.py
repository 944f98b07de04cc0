"""Train one network with PyTorch. `nearfield.materials.glass.knowledge.networks` evaluates it with NumPy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import dropout, silu

from nearfield.materials.glass.knowledge.components import COMPONENTS, OTHERS
from nearfield.materials.glass.knowledge.curves import CURVES, ZERO_CELSIUS, log_conductivity, log_viscosity
from nearfield.materials.glass.knowledge.inputs import NetworkInputs
from training.lessons import Lessons
from training.quantities import PLAIN
from training.sciglass import Glasses, borosilicate, waste_like

QUANTITIES = [*CURVES, *PLAIN]
OUTPUTS = [*(name for name in CURVES for _ in range(3)), *PLAIN]
# The centre and the scale of each parameter of the two curves, as a typical glass has them.
_CURVE_SCALES = [(-2, 0.5), (np.log(800), 0.15), (np.log(1.7), 0.3), (-1, 1), (np.log(3), 0.5), (np.log(0.7), 0.3)]
_LUMPABLE = ~np.isin(COMPONENTS, ["SiO2", "B2O3", "Al2O3", "Li2O", "Na2O", "CaO", "MgO", "H2O"])


@dataclass(frozen=True)
class Recipe:
    """Each value was chosen by the error on sources that one network had not seen."""

    width: int = 256
    depth: int = 3
    epochs: int = 80
    batch: int = 1024
    rate: float = 0.011
    decay: float = 0.1
    dropout: float = 0.06
    jitter: float = 0.01
    offset_penalty: float = 3.0
    source_power: float = 0.6


class Perceptron(nn.Module):
    """Residual layers of SiLU units, beside a linear path."""

    def __init__(self, inputs: int, recipe: Recipe) -> None:
        super().__init__()
        self.dropout = recipe.dropout
        self.first = nn.Linear(inputs, recipe.width)
        self.hidden = nn.ModuleList(nn.Linear(recipe.width, recipe.width) for _ in range(recipe.depth))
        self.last = nn.Linear(recipe.width, len(OUTPUTS))
        self.direct = nn.Linear(inputs, len(OUTPUTS), bias=False)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.direct.weight)

    def forward(self, inputs: torch.Tensor, masks: torch.Tensor | None = None) -> torch.Tensor:
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=self.training):
            state = silu(self.first(inputs))
            for index, layer in enumerate(self.hidden):
                change = silu(layer(state))
                state = state + (change if masks is None else change * masks[index])
        return self.last(state.float()) + self.direct(inputs)


def train(
    glasses: Glasses, values: pd.DataFrame, network: int, recipe: Recipe, lessons: Lessons | None = None
) -> dict[str, np.ndarray]:
    """Return the weights of one network, fitted on the glasses that it may see and on any `lessons`."""
    torch.manual_seed(network)
    random, describe = np.random.default_rng(network), NetworkInputs.standard()
    rows = np.flatnonzero(glasses.seen[:, network])
    loss = Loss(glasses, values, network, recipe)
    centre = describe(glasses.weights[rows]).mean(axis=0)
    model = Perceptron(len(centre), recipe)
    matrices = [model.first.weight, *(layer.weight for layer in model.hidden)]
    rest = [weight for weight in model.parameters() if not any(weight is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, recipe.rate, recipe.decay, adjust_lr_fn="match_rms_adamw", ns_steps=3),
        torch.optim.AdamW(
            [{"params": rest, "lr": 0.002}, {"params": [loss.offsets], "lr": 0.02}], weight_decay=0, fused=True
        ),
    ]
    batches = len(rows) // recipe.batch
    steps = recipe.epochs * batches
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 100, 1 - step / steps))
        for optimiser in optimisers
    ]
    # Drawing fresh dropout masks would take a third of the time, so each batch cuts its own from these.
    masks = dropout(torch.ones(recipe.depth, 16 * recipe.batch, recipe.width), recipe.dropout).bfloat16()
    for _ in range(recipe.epochs):
        for batch in random.permutation(rows)[: batches * recipe.batch].reshape(batches, -1):
            inputs = describe(_disturbed(glasses.weights[batch], random, recipe.jitter)) - centre
            cut = random.integers(15 * recipe.batch)
            total = loss(model(torch.from_numpy(inputs).float(), masks[:, cut : cut + recipe.batch]), batch)
            if lessons:
                drawn = random.integers(len(lessons.weights), size=recipe.batch // 2)
                outputs = model(torch.from_numpy(describe(lessons.weights[drawn]) - centre).float())
                total = total + lessons.loss(loss.centres + loss.scales * outputs, drawn)
            total.backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
    return _exported(model, centre)


def output_scales(values: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and the scale of each output."""
    spread = values[values.quantity.isin(PLAIN)].groupby("quantity").value.agg(["median", "std"]).loc[list(PLAIN)]
    centres, scales = np.vstack([_CURVE_SCALES, spread]).T
    return centres, scales


class Loss:
    """Logarithmic in the absolute error, so that misprints pull little. Each source has an offset in each quantity."""

    def __init__(self, glasses: Glasses, values: pd.DataFrame, network: int, recipe: Recipe) -> None:
        self.centres, self.scales = (torch.tensor(array).float() for array in output_scales(values))
        values = values[glasses.seen[values.glass, network]]
        values = values.sort_values("glass").assign(source=lambda v: glasses.table.KOD.to_numpy()[v.glass])
        self.starts = np.searchsorted(values.glass, np.arange(len(glasses.table) + 1))
        series = values.groupby(["source", "quantity"])
        emphasis = {"viscosity": 2.5, "conductivity": 1.2} | {name: PLAIN[name].emphasis for name in PLAIN}
        relevance = 1 + borosilicate(glasses.weights) + 2 * waste_like(glasses.weights)
        weight = (
            values.quantity.map(emphasis)
            * relevance[values.glass]
            / series.glass.transform("nunique") ** recipe.source_power
            / values.groupby(["glass", "quantity"]).value.transform("size") ** 0.6
        )
        typical = values.quantity.map({name: column.typical_error for name, column in PLAIN.items()})
        typical = typical.mask(values.quantity == "viscosity", 0.08 + 0.03 * values.value.clip(lower=0))
        columns = [values.celsius + ZERO_CELSIUS, values.value, typical.fillna(0.12), weight / weight.mean()]
        self.numbers = torch.tensor(np.column_stack(columns)).float()
        self.codes = torch.tensor(np.column_stack([values.quantity.map(QUANTITIES.index), series.ngroup()]))
        self.penalties = torch.tensor(recipe.offset_penalty / series.value.transform("size").to_numpy() ** 0.5).float()
        self.offsets = nn.Parameter(torch.zeros(series.ngroups))

    def __call__(self, outputs: torch.Tensor, batch: np.ndarray) -> torch.Tensor:
        counts = self.starts[batch + 1] - self.starts[batch]
        glass = np.repeat(np.arange(len(batch)), counts)
        picked = torch.from_numpy(self.starts[batch][glass] + np.arange(len(glass)) - (counts.cumsum() - counts)[glass])
        kelvin, measured, typical, weight = self.numbers[picked].T
        quantity, series = self.codes[picked].T
        outputs = (self.centres + self.scales * outputs).index_select(0, torch.from_numpy(glass))
        curve_kelvin = kelvin.clamp(min=500)
        curves = [
            log_viscosity(outputs[:, :3].T, curve_kelvin, torch),
            log_conductivity(outputs[:, 3:6].T, curve_kelvin, torch),
        ]
        predicted = torch.column_stack([*curves, outputs[:, 6:]]).gather(1, quantity[:, None])[:, 0]
        offset = self.offsets.index_select(0, series)
        miss = (predicted - measured) / typical + offset
        return (weight * (torch.log1p((miss**2 + 0.02).sqrt()) + self.penalties[picked] * offset**2)).mean()


def _disturbed(weights: np.ndarray, random: np.random.Generator, jitter: float) -> np.ndarray:
    """Return the glasses as other tables might give them: a little off, and some with their minor oxides lumped."""
    weights = weights * (1 + jitter * 3.5 * (random.random(weights.shape, dtype=np.float32) - 0.5))
    lumped = weights[: len(weights) // 8]
    minor = (lumped < random.uniform(0, 0.025, (len(lumped), 1))) & _LUMPABLE
    others = (lumped * minor).sum(axis=1)
    lumped[minor] = 0
    lumped[:, COMPONENTS.index(OTHERS)] += others
    return weights


def _exported(model: Perceptron, centre: np.ndarray) -> dict[str, np.ndarray]:
    weights = {name: weight.detach().numpy() for name, weight in model.named_parameters()}
    layers = range(len(model.hidden))
    return {
        "input_centres": centre,
        "first": weights["first.weight"].T,
        "hidden": np.array([weights[f"hidden.{layer}.weight"].T for layer in layers]),
        "biases": np.array([weights["first.bias"], *(weights[f"hidden.{layer}.bias"] for layer in layers)]),
        "last": np.vstack([weights["last.weight"].T, weights["direct.weight"].T, weights["last.bias"]]),
    }
