from typing import Annotated

import pytest
from pydantic import BaseModel

from nearfield import InputError
from nearfield.tables import Quantity, read_toml


class Layer(BaseModel, extra="forbid"):
    thickness: Annotated[float, Quantity("m")]
    count: int = 1


class Cell(BaseModel):
    layer: Layer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_quantities_in_any_encoding(tmp_path, encoding):
    (tmp_path / "c.toml").write_bytes('[layer]\r\nthickness = "500 µm"\r\n'.encode(encoding))
    assert read_toml(tmp_path / "c.toml", Cell).layer.thickness == pytest.approx(5e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("thickness = 5", 'key "layer.thickness": 5 has no unit'),
        ("thickness = 5 mm", "not valid TOML.*line 2"),
        ("count\xa0= 2", r"count\\xa0= 2"),
        ("", 'key "layer.thickness": is missing'),
        ('thicknes = "5 mm"', 'key "layer.thicknes": is not a known key'),
        ('count = "two"', "key \"layer.count\": .*integer.*'two'"),
    ],
)
def test_faults_name_the_file_and_key(tmp_path, line, message):
    (tmp_path / "c.toml").write_text(f"[layer]\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"c\.toml.*" + message):
        read_toml(tmp_path / "c.toml", Cell)


def test_a_dict_and_a_missing_file(tmp_path):
    assert read_toml({"layer": {"thickness": "2 km"}}, Cell).layer.thickness == 2000
    with pytest.raises(InputError, match="no such file"):
        read_toml(tmp_path / "c.toml", Cell)


def test_keys_in_another_case_are_read_but_never_twice():
    assert read_toml({"Layer": {"THICKNESS": "2 km"}}, Cell).layer.thickness == 2000
    with pytest.raises(InputError, match="Thickness"):
        read_toml({"layer": {"Thickness": "1 km", "thickness": "2 km"}}, Cell)
