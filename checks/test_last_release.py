"""The last release, taken from git: its manual still runs, and the models that it saves give the same answers."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import nearfield

RELEASE = "957784c"
CLONE = Path(__file__).parents[1]
TABLES = CLONE / "tests/formats/1"
# The changelog's upgrade steps, as they apply to that manual: the page, its text, and what takes its place.
UPGRADES = []

SAVE = """
import sys
from pathlib import Path
import nearfield

assert Path(nearfield.__file__).is_relative_to(Path.cwd())
glasses, clays = (Path(sys.argv[1]) / f"simulated_{name}.csv" for name in ("glasses", "clays"))
quick = {"folds": 2, "figures": "none", "jobs": 1}
for name, fit, table, settings in [
    ("by-mass", nearfield.fit_glass, glasses, {"target": "rate", "fractions": "wt", "conditions": ["pH"]}),
    ("by-mole", nearfield.fit_glass, glasses, {"target": "rate", "log": True, "models": ["gp"]}),
    ("clay", nearfield.fit_clay, clays, {"sorption": True}),
]:
    fit(table, out=name, **quick, **settings)
    nearfield.predict(name, table, level=0.8).to_csv(f"{name}/answers.csv", index=False)
"""


@pytest.fixture
def release(tmp_path):
    archive = subprocess.run(["git", "archive", "--format=zip", RELEASE, "docs", "src"], cwd=CLONE, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy has no commit {RELEASE}")
    ZipFile(io.BytesIO(archive.stdout)).extractall(tmp_path)
    return tmp_path


def test_its_manual_still_runs(release):
    for name, old, new in UPGRADES:
        text = (release / "docs" / name).read_text(encoding="utf-8")
        assert old in text
        (release / "docs" / name).write_text(text.replace(old, new), encoding="utf-8")
    (release / "tests").mkdir()
    for name in ("conftest.py", "test_docs.py"):
        shutil.copy(CLONE / "tests" / name, release / "tests")
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--show-capture=no", "tests", "-k", "a_page_runs"]
    ended = subprocess.run(command, cwd=release, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout


def test_its_models_give_the_same_answers(release):
    environment = os.environ | {"PYTHONPATH": str(release / "src")}
    subprocess.run([sys.executable, "-c", SAVE, TABLES], cwd=release, env=environment, check=True)
    for name, table in [("by-mass", "glasses"), ("by-mole", "glasses"), ("clay", "clays")]:
        now = nearfield.predict(release / name, TABLES / f"simulated_{table}.csv", level=0.8)
        then = pd.read_csv(release / name / "answers.csv")
        columns = ["predicted", "lower", "upper", "in_domain"]
        pd.testing.assert_frame_equal(now[columns], then[columns], rtol=1e-6, atol=0)
