import numpy as np

from nearfield.curation.elimination import Elimination
from nearfield.materials.glass.dataset import load_glasses
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.simulation import simulate_vht
from nearfield.tables import read_table


def test_the_planted_idle_oxides_go_and_the_strong_ones_stay():
    settings = GlassSettings(depth="depth", days="days", paper=True)
    dropped = []
    for seed in range(4):
        data = load_glasses(read_table(simulate_vht(seed)), settings)
        elimination = Elimination(data.space).fit(data.X, data.y)
        dropped += list(elimination.reasons_)
        assert "correlated" in elimination.reasons_["Fe2O3"]
        np.testing.assert_allclose(elimination.transform(data.X).sum(axis=1), 1)
    assert all(dropped.count(oxide) >= 3 for oxide in ["MgO", "P2O5", "V2O5", "ZnO"])
    assert not {"Na2O", "Li2O", "K2O", "ZrO2", "SiO2", "TiO2", "SnO2", "CaO", "Al2O3", "B2O3"} & set(dropped)
