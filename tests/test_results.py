"""What a caller gets besides the answer: notices, JSON, the place of an error, progress and cancellation."""

import json
from threading import Event

import pytest

import nearfield

QUICK = {"basis": "wt", "models": ["linear"], "folds": 3, "jobs": 1, "start_from": "none"}


def test_a_dataframe_carries_its_own_notices(glass_study, glasses):
    leaded = glasses[:2].assign(PbO=[0, 1.0])
    notices = nearfield.predict(glass_study[0].model, leaded, basis="wt").attrs["notices"]
    assert [notice.kind for notice in notices if "1 of 2 rows are outside" in notice.text] == ["warning"]
    assert not any(
        "outside" in x.text for x in nearfield.predict(glass_study[0].model, leaded[:1], basis="wt").attrs["notices"]
    )


def test_a_result_is_strict_json(glass_study):
    study, folder = glass_study
    content = json.loads((folder / "results.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    assert (content["rows"], content["summary"]) == (96, study.summary)
    assert content["tables"]["models"][0]["mae"] == study.scores["mae"][0]
    assert any("simulated" in notice["text"] for notice in content["notices"])


def test_an_error_has_its_place_as_fields(glasses, tmp_path):
    glasses.astype(object).replace({"Na2O": {glasses["Na2O"][3]: "1O"}}).to_csv(tmp_path / "typo.csv", index=False)
    with pytest.raises(nearfield.InputError) as caught:
        nearfield.fit_glass(tmp_path / "typo.csv", "rate", **QUICK)
    assert (caught.value.file, caught.value.row, caught.value.column) == (str(tmp_path / "typo.csv"), 5, "Na2O")


def test_progress_reaches_the_caller_who_can_cancel(glasses, tmp_path):
    seen, cancel = [], Event()

    def stop_after_two(progress):
        seen.append(progress.done)
        if progress.done == 2:
            cancel.set()

    with nearfield.watching(stop_after_two, cancel), pytest.raises(nearfield.Cancelled):
        nearfield.fit_glass(glasses, "rate", out=tmp_path, **QUICK)
    assert seen == [1, 2]
    assert not (tmp_path / "report.html").exists()
