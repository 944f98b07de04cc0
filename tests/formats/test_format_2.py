"""What format 2 stored must open in every later version. make_2.py wrote the files in 2/, once."""

import json
from pathlib import Path

import pandas as pd
import pytest

import nearfield
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.model.parts import PARTS

STORED = Path(__file__).parent / "2"
ALL_PARTS = [*PARTS, *(part for name in MATERIALS for part in find_material(name).stored_parts)]


@pytest.mark.parametrize("path", sorted(STORED.glob("*.nearfield")), ids=lambda path: path.stem)
def test_a_stored_model_predicts_what_it_did(path):
    then = pd.read_csv(STORED / "predictions.csv").query("model == @path.stem").reset_index(drop=True)
    now = nearfield.predict(path, STORED / then["table"][0]).head(len(then))
    columns = ["predicted", "lower", "upper", "in_domain"]
    pd.testing.assert_frame_equal(now[columns], then[columns], rtol=1e-5, atol=0)


def test_the_stored_study_file_runs_with_its_settings():
    study = nearfield.run(STORED / "study.toml", jobs=1)
    assert study.model.settings.items() >= nearfield.load_model(STORED / "glass.nearfield").settings.items()


def test_no_kind_or_field_is_lost_and_each_new_field_has_a_neutral_value():
    parts = {part.kind: part for part in ALL_PARTS}
    assert len(parts) == len(ALL_PARTS)
    for kind, then in json.loads((STORED / "schema.json").read_text(encoding="utf-8")).items():
        for old, new in [(then["fields"], parts[kind].arguments), (then["learnt"], parts[kind].attributes)]:
            assert set(old) <= set(new) <= {*old, *parts[kind].neutral}, kind


def test_the_manual_lists_every_kind_and_field():
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    rows = [f"| {part.kind} | {', '.join(part.arguments)} | {', '.join(part.attributes)} |" for part in ALL_PARTS]
    assert [row for row in rows if row not in page] == []
