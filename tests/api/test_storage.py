import io
import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import nearfield
from nearfield.materials.glass.material import Glass
from nearfield.model.archive import read_object, write_object
from nearfield.model.predictor import fit_predictors
from nearfield.model.storage import save_model
from nearfield.models.blend import Blend
from nearfield.study.candidates import MEANINGS

leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
leaves |= arrays.arrays(st.sampled_from([float, np.int8, bool, "U3"]), arrays.array_shapes(max_side=3))
keys = st.sampled_from(["class", "array", "float", "dict"]) | st.text()


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8))
def test_any_plain_value_survives(value):
    with ZipFile(io.BytesIO(), "w") as archive:
        write_object(archive, "value", value, {})
        np.testing.assert_equal(read_object(archive, "value", {}), value)


@pytest.mark.parametrize("name", sorted(set(MEANINGS) - {"auto", "constant", "hybrid", "hybrid-gp"}))
def test_every_model_reloads_exactly(glass_study, tmp_path, name):
    study = glass_study[0]
    candidate = Glass().candidates(study.data, study.settings)[name]
    predictor = fit_predictors([], {name: candidate}, study.data, study.evidence.groups)[name]
    save_model(replace(study.model, predictor=predictor), tmp_path / "model.nearfield", study.data.X)
    np.testing.assert_array_equal(
        nearfield.load_model(tmp_path).predictor.predict(study.data.X), predictor.predict(study.data.X)
    )


@given(st.floats(0, 0.999), st.booleans())
def test_a_cut_or_corrupted_file_is_refused_or_predicts_the_same(glass_study, tmp_path_factory, where, cut):
    study, folder = glass_study
    content = bytearray((folder / "model.nearfield").read_bytes())
    place = int(where * len(content))
    content[place] ^= 0xFF
    path = tmp_path_factory.getbasetemp() / "damaged.nearfield"
    path.write_bytes(content[:place] if cut else content)
    try:
        model = nearfield.load_model(path)
    except nearfield.InputError as error:
        assert "damaged" in str(error)
    else:
        assert not cut
        np.testing.assert_array_equal(
            model.predictor.predict(study.data.X), study.model.predictor.predict(study.data.X)
        )


@pytest.mark.parametrize(
    ("entry", "old", "new", "message"),
    [
        ("header.json", '"format": 1', '"format": 2', "newer nearfield"),
        ("model.json", '"class": "Target"', '"class": "Popen"', "not a nearfield model"),
    ],
)
def test_an_altered_file_is_refused(glass_study, tmp_path, entry, old, new, message):
    with ZipFile(glass_study[1] / "model.nearfield") as saved, ZipFile(tmp_path / "model.nearfield", "w") as altered:
        assert json.loads(saved.read("header.json"))["simulated"]
        for name in saved.namelist():
            altered.writestr(
                name, saved.read(name).replace(old.encode(), new.encode()) if name == entry else saved.read(name)
            )
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.load_model(tmp_path)


def test_a_model_whose_predictions_have_shifted_is_refused(glass_study, monkeypatch):
    predict = Blend.predict
    monkeypatch.setattr(Blend, "predict", lambda self, X: predict(self, X) + 1e-3)
    with pytest.raises(nearfield.InputError, match="no longer predicts"):
        nearfield.load_model(glass_study[1])
