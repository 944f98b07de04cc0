"""Retrain the built-in models: `python -m training`, from the top of the repository. See training/README.md."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from nearfield.materials.glass.knowledge.index import AMOUNT_STEP
from nearfield.materials.glass.knowledge.inputs import NetworkInputs
from nearfield.materials.glass.knowledge.networks import Networks
from nearfield.materials.glass.knowledge.properties import PROPERTIES
from nearfield.materials.glass.knowledge.shipped import FOLDER
from training.calibration import calibrate, held_out
from training.fitting import OUTPUTS, Recipe, output_scales, train
from training.lessons import Lessons
from training.quantities import COLUMNS, measurements
from training.sciglass import NETWORKS, TEST_PART, Glasses, read_glasses


def main() -> None:
    parser = argparse.ArgumentParser(description="Retrain the built-in models, and replace the package's data.")
    parser.add_argument("--resume", type=Path, metavar="DIR", help="keep each network here, and reuse those there")
    resume = parser.parse_args().resume
    torch.set_num_threads(1)
    glasses = read_glasses(COLUMNS)
    values = measurements(glasses.table)
    print(f"{len(values):,} values of {len(glasses.table):,} glasses from {glasses.table.KOD.nunique():,} sources")
    teachers = [trained(glasses, values, network, resume) for network in range(TEST_PART)]
    lessons = Lessons.of(glasses, assembled(teachers, values))
    write_networks(assembled([*teachers, trained(glasses, values, TEST_PART, resume, lessons)], values))
    write_index(glasses, values)
    print("Calibrating the intervals")
    np.savez_compressed(FOLDER / "errors.npz", **calibrate(glasses, values, held_out(glasses, values)))


def trained(
    glasses: Glasses, values: pd.DataFrame, network: int, resume: Path | None, lessons: Lessons | None = None
) -> dict[str, np.ndarray]:
    if resume and (resume / f"network{network}.npz").exists():
        return dict(np.load(resume / f"network{network}.npz"))
    print(f"Training network {network + 1} of {NETWORKS}", flush=True)
    weights = train(glasses, values, network, Recipe(epochs=60) if lessons else Recipe(), lessons)
    if resume:
        resume.mkdir(parents=True, exist_ok=True)
        np.savez(resume / f"network{network}.npz", **weights)
    return weights


def assembled(networks: list[dict[str, np.ndarray]], values: pd.DataFrame) -> Networks:
    stacked = {name: np.array([network[name] for network in networks]) for name in networks[0]}
    halved = {name: stacked[name].astype(np.float16) for name in ("first", "hidden")}
    return Networks(NetworkInputs.standard(), OUTPUTS, *output_scales(values), **(stacked | halved))


def write_networks(networks: Networks) -> None:
    arrays, constants = vars(networks) | vars(networks.inputs), networks.inputs.constants
    del arrays["inputs"]
    np.savez(FOLDER / "networks.npz", **arrays | {"constant_names": [*constants], "constants": [*constants.values()]})


def write_index(glasses: Glasses, values: pd.DataFrame) -> None:
    amounts = np.round(glasses.weights / AMOUNT_STEP).astype(np.uint16)
    _, first, source = np.unique(glasses.table.KOD, return_index=True, return_inverse=True)
    sources = glasses.table.iloc[first]
    arrays = {
        "component_counts": (amounts > 0).sum(axis=1).astype(np.uint8),
        "components": np.nonzero(amounts)[1].astype(np.uint8),
        "amounts": amounts[amounts > 0],
        "seen": glasses.seen,
        "source": source.astype(np.uint16),
        "authors": sources.Author.str.strip().to_numpy(dtype=str),
        "years": sources.Year.to_numpy(dtype=np.uint16),
        "codes": sources.KOD.to_numpy(dtype=np.uint32),
        "quantities": np.array(list(PROPERTIES)),
    }
    for quantity in PROPERTIES:
        rows = values[values.quantity == quantity].sort_values(["glass", "celsius"])
        arrays[quantity] = rows.value.to_numpy(dtype=np.float32)
        arrays[f"{quantity} celsius"] = rows.celsius.round().to_numpy(dtype=np.int16)
        arrays[f"{quantity} steps"] = np.diff(rows.glass, prepend=0).astype(np.int32)
    np.savez_compressed(FOLDER / "index.npz", **arrays)


if __name__ == "__main__":
    main()
