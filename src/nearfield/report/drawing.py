"""The calls to vl-convert. Each takes a second or so and holds the interpreter's lock, so they go to a worker."""

import subprocess
import sys
from functools import cache

import vl_convert

from nearfield.report.typography import with_shifted_digits


@cache
def can_draw() -> bool:
    """vl-convert reserves far more address space than it uses, and aborts the whole process where that is refused."""
    if sys.platform != "linux":
        return True
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        return True
    trial = "import resource as r, vl_convert; r.setrlimit(r.RLIMIT_CORE, (0, 0)); vl_convert.vega_to_svg('{}')"
    return subprocess.run([sys.executable, "-P", "-c", trial], capture_output=True).returncode == 0


@cache
def vega_script() -> str:
    """Return Vega and its embedding code, fit to stand inside a page."""
    # The library's type stubs call its optional argument required.
    return vl_convert.javascript_bundle().replace("</script", "<\\/script")  # type: ignore[call-arg]


def as_pdf(svg: str) -> bytes:
    return vl_convert.svg_to_pdf(with_shifted_digits(svg))


def draw(chart: str, figure_format: str) -> bytes:
    svg = vl_convert.vegalite_to_svg(chart)
    return as_pdf(svg) if figure_format == "pdf" else svg.encode()
