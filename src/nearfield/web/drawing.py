"""Vega's work, in a process of its own: it takes seconds, and would hold up every slider meanwhile."""

import subprocess
import sys
from typing import Literal

Drawing = Literal["script", "vega as svg", "vega-lite as svg", "svg as pdf"]


def draw(what: Drawing, source: str = "") -> bytes:
    """Return Vega's script, or a chart or a figure in another format."""
    command = [sys.executable, "-P", "-m", __name__, what]
    return subprocess.run(command, input=source.encode(), capture_output=True, check=True).stdout


def _drawn(what: str, source: str) -> bytes:
    import vl_convert

    from nearfield.report.drawing import as_pdf, vega_script

    if what == "script":
        return vega_script().encode()
    if what == "svg as pdf":
        return as_pdf(source)
    return (vl_convert.vega_to_svg(source) if what == "vega as svg" else vl_convert.vegalite_to_svg(source)).encode()


if __name__ == "__main__":
    sys.stdout.buffer.write(_drawn(sys.argv[1], sys.stdin.buffer.read().decode()))
