"""The silicate and borate glasses of SciGlass, without the reserved sources, and which network may see which."""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from nearfield.materials.glass.knowledge.components import COMPONENTS, conversion
from nearfield.materials.glass.knowledge.index import TWIN
from nearfield.materials.glass.knowledge.properties import LEAST_FORMERS

# Six networks each miss a sixth of the sources. The main one, which is the last, misses only those kept for testing.
NETWORKS = 7
# Copies of one glass differ by rounding: by less than this mass fraction, summed over the components.
SAME_GLASS = 0.005
# No network sees this share of the sources, so that the main one can be tested. Large sources are too dear to spare.
TEST_SHARE, LARGEST_TEST_FAMILY = 0.07, 200
TEST_PART = NETWORKS - 1
# Waste glasses list their many minor oxides under this name. Much of anything else unknown means another chemistry.
_UNLISTED_OXIDES = "RmOn"


@dataclass(frozen=True)
class Glasses:
    """`table` has SciGlass's own columns, and `weights` the mass fraction of each known component.

    `part` is the network that never sees the glass's source. `seen` has a column for each network, and `has_twin` says
    that a network which is to be tested on the glass has seen one within `TWIN` of it.
    """

    table: pd.DataFrame
    weights: np.ndarray
    part: np.ndarray
    seen: np.ndarray
    has_twin: np.ndarray


def read_glasses(columns: list[str]) -> Glasses:
    """Return the glasses that have a value in any of `columns`."""
    table, weights = _read(columns)
    reserved = table.KOD.isin(np.loadtxt(Path(__file__).with_name("reserved_sources.txt"))).to_numpy()
    allowed = ~reserved
    allowed[allowed] = ~_within(weights[allowed], weights[reserved], TWIN)
    table, weights = table[allowed].reset_index(drop=True), weights[allowed]

    copies = _linked(KDTree(weights).query_pairs(SAME_GLASS, p=1, output_type="ndarray"), len(weights))
    part = _parts(_families(table.KOD.to_numpy(), copies))
    # Every copy of a glass is also hidden from one and the same network, so that one can always judge it afresh.
    home = pd.Series(part).groupby(copies).transform("min").to_numpy()
    networks = np.arange(NETWORKS)
    seen = (part[:, None] != networks) & (home[:, None] != networks) & (part != TEST_PART)[:, None]
    has_twin = np.zeros(len(part), dtype=bool)
    for tested, known in enumerate(seen.T):
        has_twin[part == tested] = _within(weights[part == tested], weights[known], TWIN)
    return Glasses(table, weights, part, seen, has_twin)


def waste_like(weights: np.ndarray) -> np.ndarray:
    """Return which glasses are alkali borosilicates of eight or more components, with 1% of iron oxide or more."""
    iron = _total(weights, "Fe2O3", "FeO")
    return borosilicate(weights) & ((weights > 0).sum(axis=1) >= 8) & (iron >= 0.01)


def borosilicate(weights: np.ndarray) -> np.ndarray:
    silica, boria, alkali = _total(weights, "SiO2"), _total(weights, "B2O3"), _total(weights, "Li2O", "Na2O", "K2O")
    return (silica >= 0.25) & (silica <= 0.7) & (boria >= 0.03) & (alkali >= 0.05)


def _total(weights: np.ndarray, *names: str) -> np.ndarray:
    return weights[:, [COMPONENTS.index(name) for name in names]].sum(axis=1)


def _read(columns: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    # Only the wheel's data is read. Its code, which is under the GPL, is never imported.
    folder = Path(str(distribution("glasspy").locate_file("glasspy/data/datafiles")))
    table = pd.read_csv(
        folder / "select_SciGK.csv.zip", sep="\t", usecols=["KOD", "GLASNO", "Author", "Year", *columns]
    )
    compositions = pd.read_csv(folder / "select_Gcomp.csv.zip", sep="\t", names=["KOD", "GLASNO", "text"], header=0)
    table = table.dropna(subset=columns, how="all").merge(compositions.dropna().drop_duplicates(["KOD", "GLASNO"]))
    fields = table.pop("text").str.strip("\x7f").str.split("\x7f")
    entries = [
        (row, *entry) for row, cells in enumerate(fields) for entry in zip(cells[::4], cells[2::4], strict=False)
    ]
    rows, formulas, percent = zip(*entries, strict=True)
    codes, names = pd.factorize(np.array(formulas))
    given = coo_array((np.array(percent, dtype=float) / 100, (rows, codes)), shape=(len(table), len(names))).tocsr()
    weights = given @ conversion(list(names))
    usable = (
        (np.abs(given.sum(axis=1) - 1) <= 0.03)
        & (weights.min(axis=1) >= 0)
        & (_total(weights, "SiO2", "B2O3") >= LEAST_FORMERS)
        & (_total(weights, "Others") <= 0.12)
        & (_total(weights, "Others") - given @ (names == _UNLISTED_OXIDES) <= 0.03)
        & (_total(weights, "F", "Cl") <= 0.12)
    )
    return table[usable], weights[usable] / weights[usable].sum(axis=1, keepdims=True)


def _within(glasses: np.ndarray, others: np.ndarray, difference: float) -> np.ndarray:
    return np.isfinite(KDTree(others).query(glasses, p=1, distance_upper_bound=difference)[0])


def _linked(pairs: np.ndarray, count: int) -> np.ndarray:
    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count)), directed=False)[1]


def _families(sources: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Join sources that repeat each other's glasses, as the patents of one family do."""
    codes = pd.factorize(sources)[0]
    holdings = pd.DataFrame({"source": codes, "glass": copies}).drop_duplicates()
    sizes = holdings.groupby("source").size().to_numpy()
    # A glass that many sources hold is a standard, and ties none of them together.
    rare = holdings[holdings.groupby("glass").source.transform("size") <= 6]
    shared = rare.merge(rare, on="glass").groupby(["source_x", "source_y"]).size()
    pairs = shared.index.to_frame().to_numpy()
    return _linked(pairs[shared.to_numpy() >= 0.3 * sizes[pairs].min(axis=1)], len(sizes))[codes]


def _parts(families: np.ndarray) -> np.ndarray:
    random, sizes = np.random.default_rng(0), np.bincount(families)
    parts = random.integers(TEST_PART, size=len(sizes))
    parts[(random.random(len(sizes)) < TEST_SHARE) & (sizes <= LARGEST_TEST_FAMILY)] = TEST_PART
    return parts[families]
