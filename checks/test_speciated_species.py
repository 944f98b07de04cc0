"""Every dissolved species of the speciation's database is one that `diffusivity` takes, with the charge in its name."""

import re
from importlib import resources

from nearfield import diffusivity


def test_every_species_has_a_diffusivity():
    text = (resources.files("phreeqc") / "databases" / "sit.dat").read_text(encoding="latin-1").split("\nPHASES")[0]
    # CO is read as cobalt in capitals.
    names = sorted(set(re.findall(r"= (\S+).*\n\s*log_k", text)) - {"e-", "CO"})
    assert len(names) > 1400
    for name, estimate in zip(names, diffusivity(names, 1600).estimates, strict=True):
        written = re.search(r"([+-])(\d*)$", name)
        assert estimate.charge == (int(written[1] + (written[2] or "1")) if written else 0), name
        assert 1e-14 < estimate.De.value < 1e-8, name
