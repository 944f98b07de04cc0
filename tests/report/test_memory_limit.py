import subprocess
import sys

import pytest

import nearfield

LIMIT_KB = 16_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_study_under_a_limit_on_virtual_memory_keeps_its_model_and_tables(glasses, tmp_path):
    glasses.head(30).to_csv(tmp_path / "glasses.csv", index=False)
    fit = "fit glass glasses.csv --target rate --basis wt --models linear --folds 2 --jobs 1 --out out"
    command = ["bash", "-c", f'ulimit -v {LIMIT_KB} && exec "$0" -m nearfield {fit}', sys.executable]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert "ulimit -v" in ended.stderr and "ulimit -v" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert len(nearfield.predict(tmp_path / "out", glasses, basis="wt")) == len(glasses)
    assert (tmp_path / "out/tables/held_out.csv").is_file()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["glasses.csv", "out"]
