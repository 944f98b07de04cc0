import logging
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import nearfield
from nearfield.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Tests run side by side, and threaded linear algebra crawls when its cores are taken."""
    with threadpool_limits(1):
        yield


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in an empty folder: `cli("predict", model, table)`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("nearfield"), "handlers", [])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nearfield", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def glasses():
    """Simulated glasses from 12 sources, whose `rate` is exp(12·Na2O − 20·ZrO2), in mass fractions, with noise."""
    rng = np.random.default_rng(0)
    oxides = pd.DataFrame(
        100 * rng.dirichlet([50, 14, 18, 8, 5], 96), columns=["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"]
    )
    sources = np.arange(96) % 12
    ln_rate = 0.12 * oxides["Na2O"] - 0.2 * oxides["ZrO2"] + rng.normal(0, 0.1, 12)[sources] + rng.normal(0, 0.1, 96)
    names = {"glass": [f"G{number}" for number in range(96)], "source": [f"lab {source}" for source in sources]}
    return pd.DataFrame(names).join(oxides).assign(rate=np.exp(ln_rate))


@pytest.fixture(scope="session")
def glass_study(glasses, tmp_path_factory):
    """The default study of `glasses`, and the folder of its outputs."""
    folder = tmp_path_factory.mktemp("glass")
    named = glasses.assign(glass=["</script><script>window.injected=1</script>", "=1+1", *glasses["glass"][2:]])
    named.to_csv(folder / "simulated_glasses.csv", index=False)
    study = nearfield.fit_glass(
        folder / "simulated_glasses.csv", "rate", basis="wt", log=True, folds=3, jobs=1, out=folder / "out"
    )
    return study, folder / "out"
