"""OpenGeoSys, run on what `export` wrote, against our solvers. Needs `pip install ogs`."""

import shutil
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest

from nearfield import barrier, export

pytestmark = pytest.mark.skipif(not shutil.which("ogs"), reason="OpenGeoSys is not installed")
YEAR = 365.25 * 86400
SLAB = {"buffer": {"thickness": "1 m", "area": "1 m2", "dry_density": "1600 kg/m3"}, "outer": {"boundary": "zero"}}
ENDS = """<OpenGeoSysGLI><name>ends</name><points>
<point id="0" x="0" y="0" z="0" name="inner"/><point id="1" x="1" y="0" z="0" name="outer"/></points></OpenGeoSysGLI>"""
PROJECT = """<OpenGeoSysProject><mesh>buffer.vtu</mesh><geometry>ends.gml</geometry>
<processes><process><name>slab</name><type>ComponentTransport</type><integration_order>2</integration_order>
<process_variables>{concentrations}<pressure>pressure</pressure></process_variables>
<specific_body_force>0</specific_body_force></process></processes>
<media>{medium}</media>
<time_loop><processes><process ref="slab"><nonlinear_solver>picard</nonlinear_solver>
<convergence_criterion><type>DeltaX</type><norm_type>NORM2</norm_type><abstol>1e-9</abstol></convergence_criterion>
<time_discretization><type>BackwardEuler</type></time_discretization>
<time_stepping><type>FixedTimeStepping</type><t_initial>0</t_initial><t_end>{end}</t_end>
<timesteps><pair><repeat>{steps}</repeat><delta_t>{step}</delta_t></pair></timesteps></time_stepping></process></processes>
<output><type>VTK</type><prefix>slab</prefix><suffix>_{{:timestep}}</suffix><data_mode>Ascii</data_mode>
<timesteps><pair><repeat>1</repeat><each_steps>{steps}</each_steps></pair></timesteps>
<variables>{outputs}</variables></output></time_loop>
{decay}
<parameters><parameter><name>zero</name><type>Constant</type><value>0</value></parameter>
<parameter><name>one</name><type>Constant</type><value>1</value></parameter></parameters>
<process_variables>{variables}</process_variables>
<nonlinear_solvers><nonlinear_solver><name>picard</name><type>Picard</type><max_iter>10</max_iter>
<linear_solver>direct</linear_solver></nonlinear_solver></nonlinear_solvers>
<linear_solvers><linear_solver><name>direct</name><eigen><solver_type>SparseLU</solver_type></eigen></linear_solver>
</linear_solvers></OpenGeoSysProject>"""


def outer_gradients(folder, end, steps, elements):
    """Return each component's fall in concentration per metre at the outer face, after `end` seconds.

    At the inner face every component is held at 1 mol/m³.
    """
    medium = ElementTree.parse(folder / "opengeosys.xml")
    names = [each.findtext("name") for each in medium.iter("component")]
    decay = folder / "opengeosys_decay.xml"
    project = PROJECT.format(
        medium=_text(medium),
        decay=_text(ElementTree.parse(decay)) if decay.exists() else "",
        concentrations="".join(f"<concentration>{name}</concentration>" for name in names),
        outputs="".join(f"<variable>{name}</variable>" for name in names),
        variables="".join(_variable(name, "zero" if name == "pressure" else "one") for name in ["pressure", *names]),
        end=end,
        steps=steps,
        step=end / steps,
    )
    (folder / "slab.prj").write_text(project, encoding="utf-8")
    (folder / "ends.gml").write_text(ENDS, encoding="utf-8")
    for command in (
        f"generateStructuredMesh -e line --lx 1 --nx {elements} -o buffer.vtu",
        "identifySubdomains -f -m buffer.vtu -- buffer.vtu",
        "ogs -l warn slab.prj",
    ):
        subprocess.run(command.split(), cwd=folder, check=True)
    output = ElementTree.parse(folder / f"slab_{steps}.vtu")
    return np.array([float(output.find(f".//DataArray[@Name='{x}']").text.split()[-2]) * elements for x in names])


def _text(tree):
    return ElementTree.tostring(tree.getroot(), encoding="unicode")


def _variable(name, inner):
    conditions = "".join(
        f"<boundary_condition><geometrical_set>ends</geometrical_set><geometry>{end}</geometry><type>Dirichlet</type>"
        f"<parameter>{value}</parameter></boundary_condition>"
        for end, value in (("inner", inner), ("outer", "zero"))
    )
    return (
        f"<process_variable><name>{name}</name><components>1</components><order>1</order><initial_condition>zero"
        f"</initial_condition><boundary_conditions>{conditions}</boundary_conditions></process_variable>"
    )


def test_one_nuclide_gives_our_outflow(tmp_path):
    file = SLAB | {
        "nuclide": "X",
        "half_life": "2e10 s",
        "duration": "2e10 s",
        "buffer": SLAB["buffer"] | {"accessible_porosity": 0.2},
        "source": {"concentration": "1 mol/m3"},
        "transport": {"De": "1e-11 m2/s", "Kd": "0.0005 m3/kg"},
    }
    export(file, out=tmp_path)
    theirs = 1e-11 * outer_gradients(tmp_path, 2e10, steps=400, elements=50)[0] * YEAR
    ratio = theirs / barrier(file).curve["rate (mol/yr)"].iloc[-1]
    print(f"OpenGeoSys's outflow is {ratio - 1:+.2%} from ours")
    assert ratio == pytest.approx(1, abs=0.01)


def test_a_decay_chain_gives_our_outflow(tmp_path):
    """Each element has its own De, Kd and porosity, and a stock that keeps the source at 1 mol/m³.

    OpenGeoSys knows no solubility, so each daughter sorbs or moves enough never to pass it in the buffer.
    """
    elements = {
        "Pu": (1e-11, 0.002, 0.4),
        "U": (3e-11, 0.003, 0.3),
        "Pa": (2e-11, 0.001, 0.2),
        "Ac": (1e-10, 0.004, 0.4),
    }
    file = SLAB | {
        "duration": "5000 yr",
        "inventory": dict.fromkeys(("Pu-239", "U-235", "Pa-231", "Ac-227"), "1e3 mol"),
        # Shortened or lengthened, so that every link of the chain matters within the period.
        "half_lives": {"Pu-239": "3000 yr", "U-235": "2000 yr", "Pa-231": "1000 yr", "Ac-227": "1500 yr"},
        "elements": {
            name: {"De": f"{De} m2/s", "Kd": f"{Kd} m3/kg", "accessible_porosity": pores, "solubility": "1 mol/m3"}
            for name, (De, Kd, pores) in elements.items()
        },
    }
    export(file, out=tmp_path)
    started = time.perf_counter()
    gradients = outer_gradients(tmp_path, 5000 * YEAR, steps=500, elements=60)
    between = time.perf_counter()
    ours = barrier(file).release.groupby("nuclide", sort=False)["rate (mol/yr)"].last()
    print(f"OpenGeoSys took {between - started:.2f} s, and we {time.perf_counter() - between:.2f} s")
    ratios = gradients * [De for De, *_ in elements.values()] * YEAR / ours
    print("OpenGeoSys's outflow over ours:", ratios.round(4).to_dict())
    np.testing.assert_allclose(ratios, 1, atol=0.005)
