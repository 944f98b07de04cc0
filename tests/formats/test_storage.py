import io
import json
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import nearfield
from nearfield.materials.glass.material import Glass
from nearfield.materials.saved import save_model
from nearfield.model.archive import Archive
from nearfield.model.predictor import Predictor, fit_predictors
from nearfield.model.schema import Part, from_data, to_data
from nearfield.study.candidates import MEANINGS
from nearfield.study.file import read_study_file
from nearfield.validation.applicability import Applicability
from nearfield.validation.intervals import Intervals

TESTS = Path(__file__).parents[1]

leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
leaves |= arrays.arrays(st.sampled_from([float, np.int8, bool, "U3"]), arrays.array_shapes(max_side=3))
keys = st.sampled_from(["kind", "array", "float", "dict"]) | st.text()


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8))
def test_any_plain_value_survives(value):
    archive = Archive()
    text = json.dumps(to_data(value, [], archive.store), allow_nan=False)
    np.testing.assert_equal(from_data(json.loads(text), [], archive.fetch), value)


@dataclass
class Line:
    gradient: float
    curvature: float = 5.0


LINE = Part("line", f"{__name__}:Line", "slope=gradient curvature", neutral={"curvature": 0.0})


def test_a_field_that_an_older_file_lacks_gets_its_neutral_value_and_not_the_default(monkeypatch):
    monkeypatch.setattr("nearfield.model.schema.resolve_name", lambda home: Line)
    assert to_data(Line(2.0), [LINE], None) == {"kind": "line", "slope": 2.0, "curvature": 5.0}
    assert from_data({"kind": "line", "slope": 2.0}, [LINE], None) == Line(2.0, 0.0)


def test_what_no_part_declares_is_not_lost_in_silence():
    with pytest.raises(TypeError, match="curvature"):
        to_data(Line(2.0), [replace(LINE, fields="gradient")], None)
    with pytest.raises(TypeError, match="Line cannot be saved"):
        to_data(Line(2.0), [], None)


def test_every_model_reloads_exactly_and_can_be_fitted_again(glass_study, tmp_path):
    study = glass_study[0]
    data, groups = study.data, study.evidence.groups
    candidates = Glass().candidates(data, study.settings)
    assert len(set(MEANINGS) & set(candidates)) > 10
    for name, predictor in fit_predictors([], candidates, data, groups).items():
        save_model(replace(study.model, predictor=predictor), tmp_path / "model.nearfield", data.X)
        loaded = nearfield.load_model(tmp_path).predictor
        refitted = fit_predictors([], {name: loaded.estimator}, data, groups)[name]
        np.testing.assert_array_equal(loaded.predict(data.X), predictor.predict(data.X), err_msg=name)
        np.testing.assert_allclose(refitted.predict(data.X), predictor.predict(data.X), err_msg=name)


def test_a_saved_model_does_not_follow_a_librarys_molar_masses(glasses, tmp_path, monkeypatch):
    table = glasses.head(30)
    options = {"fractions": "wt", "models": "svm", "folds": 2, "figures": "none", "jobs": 1, "start_from": "none"}
    model = nearfield.fit_glass(table, "rate", basis="wt", **options).model
    save_model(model, tmp_path / "model.nearfield", model.evidence.data.X)
    before = nearfield.predict(model, table, basis="mol")
    for module in ("oxides", "composition", "descriptors"):
        monkeypatch.setattr(f"nearfield.materials.glass.{module}.molar_mass", lambda name: 1.0)
    pd.testing.assert_frame_equal(nearfield.predict(tmp_path, table, basis="mol"), before)


def test_a_model_holds_only_the_rows_and_columns_that_it_uses(tmp_path):
    table = pd.read_csv(TESTS / "faults/tables/private_columns.csv")
    unmeasured = table.head(1).assign(glass="UNMEASURED", source="HIDDENLAB", **{"PCT (g/L)": np.nan})
    options = {"basis": "wt", "log": True, "models": "linear", "folds": 2, "figures": "none", "jobs": 1}
    nearfield.fit_glass(pd.concat([table, unmeasured]), "PCT", out=tmp_path, **options)
    content = b"".join(Archive.read(tmp_path / "model.nearfield").entries.values())

    def held(text):
        return text.encode() in content or text.encode("utf-32-le") in content

    assert held("G28")
    assert not any(map(held, ["SECRETNOTE", "987654", "cost (EUR)", "UNMEASURED", "HIDDENLAB", str(tmp_path)]))
    assert np.float64(987654).tobytes() not in content
    assert len(nearfield.load_model(tmp_path).evidence.data) == table["PCT (g/L)"].count()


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
        ("header.json", '"format": 2', '"format": 3', "newer nearfield"),
        ("header.json", '"format": 2', '"format": 1', "damaged"),
        ("header.json", '"simulated": true', '"simulated": false', "altered"),
        ("model.json", '"ln"', '"log10"', "altered"),
    ],
)
def test_an_altered_file_is_refused(glass_study, tmp_path, entry, old, new, message):
    with ZipFile(glass_study[1] / "model.nearfield") as saved, ZipFile(tmp_path / "model.nearfield", "w") as altered:
        for name in saved.namelist():
            content = saved.read(name)
            altered.writestr(name, content.replace(old.encode(), new.encode()) if name == entry else content)
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.load_model(tmp_path)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"kind": "target"', b'"kind": "os:system"'), (b'"kind": "target"', b'"kind": "target", "a": 1')]
)
def test_a_kind_or_field_from_a_later_version_is_not_passed_over(glass_study, tmp_path, old, new):
    archive = Archive.read(glass_study[1] / "model.nearfield")
    archive.entries["model.json"] = archive.entries["model.json"].replace(old, new)
    archive.write(tmp_path / "model.nearfield")
    with pytest.raises(nearfield.InputError, match="newer nearfield"):
        nearfield.load_model(tmp_path)


def huge_array():
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (10**11,)})
    return stream.getvalue()


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("ending", "content"),
    [
        (".npy", huge_array()),
        *(("model.json", text) for text in (b"{", b"[]", b"null", b'{"model": 1}', b"\xff", b"[" * 100_000)),
        *(("header.json", text) for text in (b"[]", b'{"format": "2"}')),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_malformed_content_is_an_input_error(glass_study, tmp_path, version, ending, content):
    archive = Archive.read(TESTS / "formats/1/llr.nearfield" if version == 1 else glass_study[1] / "model.nearfield")
    archive.entries.update({name: content for name in archive.entries if name.endswith(ending)})
    archive.write(tmp_path / "model.nearfield")
    with pytest.raises(nearfield.InputError, match="damaged"):
        nearfield.load_model(tmp_path)


@pytest.mark.parametrize(
    ("owner", "method", "shifted", "answer"),
    [
        (Predictor, "predict", lambda old: lambda *given: old(*given) + 1e-3, "predictions"),
        (Intervals, "scale", lambda old: lambda *given: old(*given) * 1.001, "intervals"),
        (Applicability, "objections", lambda old: lambda self, X, distances: old(self, X, distances / 3), "domain"),
    ],
)
def test_a_model_whose_answers_have_shifted_is_refused(glass_study, monkeypatch, owner, method, shifted, answer):
    monkeypatch.setattr(owner, method, shifted(getattr(owner, method)))
    with pytest.raises(nearfield.InputError, match=f"no longer gives the {answer}"):
        nearfield.load_model(glass_study[1])


def test_a_study_file_holds_neither_defaults_nor_what_belongs_to_the_run(glass_study, tmp_path, caplog):
    caplog.set_level("INFO", "nearfield")
    text = (glass_study[1] / "study.toml").read_text(encoding="utf-8")
    written = tomllib.loads(text)
    assert written.items() >= {"format": 2, "basis": "wt", "log": True, "folds": 3, "seed": 0}.items()
    assert not {"jobs", "scheduler", "out", "density", "paper"} & set(written)
    (tmp_path / "study.toml").write_text(text + "jobs = 64\n", encoding="utf-8")
    assert "jobs" not in read_study_file(tmp_path / "study.toml", None)[2]
    assert "`jobs` is not used" in caplog.text
