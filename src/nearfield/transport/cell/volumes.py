"""How much water each sampling took, and how much of that was measured."""

from dataclasses import dataclass

import numpy as np

from nearfield.tables import convert
from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.file import Receiver
from nearfield.transport.cell.readings import Factors

# Samples within this share of the volume that the cell file says was taken are that volume, as weighed.
_SAME_VOLUME = 0.2


@dataclass(frozen=True)
class Volumes:
    """In m³: the water in which the tracer was `held`, and the part of it that was `counted`, where each is known."""

    removed: np.ndarray
    """The fraction swapped for clean water."""
    held: np.ndarray | float | None
    counted: np.ndarray | float | None

    def factors(self, whole_samples: bool) -> Factors:
        """Return what turns a concentration, or an amount in the counter, into the amount held."""
        factors = {} if self.held is None else {"/m^3": self.held}
        if self.held is not None and self.counted is not None:
            return factors | {"": self.held / self.counted}
        return (
            factors | {"": 1 / self.removed}
            if whole_samples and self.counted is None and self.removed.all()
            else factors
        )


def sampled_volumes(columns: Columns, water: Receiver) -> Volumes:
    """A "sample volume" or an "aliquot" is what was taken out, unless the cell file says that more was."""
    portions, counted = portion_volumes(columns), None
    if "counted" in columns:
        counted = _volume(columns, "counted")
    taken = _taken(columns, water, portions)
    if counted is None and portions:
        role, counted = list(portions.items())[-1]
        if counted is taken:
            counted = None
        elif columns.per_something or columns.kind != "activity":
            columns.release(role)
    if not water.volume:
        return Volumes(np.ones(len(columns.table)), taken, counted)
    if taken is None:
        return Volumes(np.full(len(columns.table), water.removed), water.volume, counted)
    if water.replaced and "removed" not in columns:
        return Volumes(np.ones(len(taken)), taken, counted)
    role = "removed" if "removed" in columns else next(iter(portions))
    columns.refuse(role, taken > 1.05 * water.volume, "is not between zero and the receiver's volume.")
    return Volumes(np.minimum(taken / water.volume, 1.0), water.volume, counted)


def portion_volumes(columns: Columns) -> dict[str, np.ndarray]:
    """Return the columns that give a portion of water without saying what became of it, the larger first."""
    portions = {}
    if ("empty" in columns) != ("full" in columns):
        role = "empty" if "empty" in columns else "full"
        raise columns.error(role, 'needs its fellow: give both "vial empty (g)" and "vial full (g)", or neither.')
    if "full" in columns:
        net = columns.measure("full", "kg", "vial full (g)") - columns.measure("empty", "kg", "vial empty (g)")
        columns.refuse("full", net <= 0, "is not above the weight of the empty vial.")
        portions["full"] = net / columns.cell.water_density
    portions |= {role: _volume(columns, role) for role in ("mass", "sample", "aliquot") if role in columns}
    return dict(sorted(portions.items(), key=lambda item: -np.median(item[1])))


def _taken(columns: Columns, water: Receiver, portions: dict[str, np.ndarray]) -> np.ndarray | None:
    stated = water.removed * (water.volume or 0.0)
    if "removed" in columns:
        removed = _volume(columns, "removed")
        if water.replaced and np.median(removed) < (1 - _SAME_VOLUME) * stated:
            raise columns.error(
                "removed",
                f"is mostly {np.median(removed) * 1e6:.3g} mL, but the cell file says that all {stated * 1e6:.3g} mL "
                'were replaced. If they were, head the column "sample volume (mL)". If not, remove replaced = true.',
            )
        return removed
    if not portions:
        return None
    role, largest = next(iter(portions.items()))
    if np.median(largest) > (1 + _SAME_VOLUME) * stated > 0:
        raise columns.error(
            role,
            f"gives samples of {np.median(largest) * 1e6:.3g} mL, but by the cell file each took "
            f"{stated * 1e6:.3g} mL. Correct one of them.",
        )
    # An aliquot of water that flowed past the sample does not tell how much there was.
    part = np.median(largest) < (1 - _SAME_VOLUME) * stated if water.volume else role == "aliquot"
    return None if part else largest


def _volume(columns: Columns, role: str) -> np.ndarray:
    """Return a column of volumes, or of weights of water."""
    if columns.header(role).unit.casefold() in ("g", "mg", "kg"):
        volumes = convert(columns.numbers(role), columns.header(role).unit, "kg") / columns.cell.water_density
    else:
        volumes = columns.measure(role, "m^3", "sample mass (g)" if role == "mass" else "volume (mL)")
    columns.refuse(role, volumes < 0 if role == "removed" else volumes <= 0, "must be above zero.")
    return volumes
