"""Commands that run in processes of their own. All that is known of one is on disk, so it outlives any page."""

import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from nearfield.api.commands import function_of
from nearfield.errors import InputError
from nearfield.options import Option, options_of, split_names
from nearfield.spelling import command_line
from nearfield.web.workspace import Workspace, replace_text

Typed = dict[str, list[str | bool]]
"""What was typed for each option, as on the command line. A flag has True or False."""
Stage = Literal["running", "finished", "failed", "cancelled", "interrupted"]

# A running command touches its record several times a second, unless a library holds it up.
SECONDS_OF_SILENCE = 120
OUTPUTS = ("out file", "out folder", "new folder")


def form_options(words: str) -> list[Option]:
    """Return what a user may set. The workbench chooses where outputs go, and connects to no other machine."""
    return [x for x in options_of(function_of(words)) if x.about.place not in OUTPUTS and x.name != "scheduler"]


@dataclass(frozen=True)
class Run:
    """`record` is the folder with its request and its state. `out` is the folder that gets its results."""

    record: Path
    words: str
    typed: Typed
    out: str
    command: str

    @classmethod
    def at(cls, record: Path) -> Self:
        return cls(record, **json.loads((record / "request.json").read_bytes()))

    @property
    def state(self) -> dict[str, Any]:
        """Its `stage`; with `progress` while it runs, or an `error` if it failed."""
        file = self.record / "state.json"
        state = json.loads(file.read_bytes())
        silent = state["stage"] == "running" and time.time() - file.stat().st_mtime > SECONDS_OF_SILENCE
        return {"stage": "interrupted"} if silent else state

    def tell(self, stage: Stage, **facts: object) -> None:
        replace_text(self.record / "state.json", json.dumps({"stage": stage, **facts}))

    def cancel(self) -> None:
        replace_text(self.record / "cancel", "")

    @property
    def is_cancelled(self) -> bool:
        return (self.record / "cancel").exists()


def repeating_command(words: str, typed: Typed) -> str:
    return command_line(words, options_of(function_of(words)), typed)


def find_run(workspace: Workspace, number: str) -> Run:
    if not (
        number.isdecimal() and all(workspace.own("runs", number, x).is_file() for x in ("request.json", "state.json"))
    ):
        raise InputError("That run is not on record in this folder.")
    return Run.at(workspace.own("runs", number))


def running(workspace: Workspace) -> list[Run]:
    records = sorted(workspace.own("runs").glob("[0-9]*/state.json"))
    runs = (find_run(workspace, file.parent.name) for file in records)
    return [run for run in runs if run.state["stage"] == "running"]


def start_run(workspace: Workspace, words: str, typed: Typed) -> Run:
    """Check that the command stays in the folder, give it a new folder for its outputs, and start it."""
    allowed = form_options(words)
    typed = {option.name: typed[option.name] for option in allowed if typed.get(option.name)}
    for option in allowed:
        if option.required and option.name not in typed:
            raise InputError(f"`{option.name}` is missing. {option.about.text}")
        for text in typed.get(option.name, ()):
            for name in {str(text), *split_names(str(text))}:
                workspace.check_input(name, option.about.place == "toml")
    out = workspace.fresh(_folder_name(words, typed), tuple(run.out for run in running(workspace)))
    options = options_of(function_of(words))
    for option in (x for x in options if x.about.place in OUTPUTS):
        typed[option.name] = [f"{out}/{words.replace(' ', '-')}.csv" if option.about.place == "out file" else out]
    record = workspace.own("runs", str(time.time_ns()))
    request = {"words": words, "typed": typed, "out": out, "command": repeating_command(words, typed)}
    replace_text(record / "request.json", json.dumps(request))
    run = Run.at(record)
    run.tell("running", progress=["Starting", 0, 0])
    threading.Thread(target=_see_through, args=[run, workspace.root], daemon=True).start()
    return run


def _folder_name(words: str, typed: Typed) -> str:
    subject = typed.get("table" if words.startswith("fit ") else "name", [""])[0]
    parts = [words.removeprefix("fit ") if subject == "" else Path(str(subject)).stem[:60]]
    name = "-".join(["nearfield", *(["demo"] if words == "demo" else []), *parts])
    return "".join(letter if letter.isalnum() or letter == "_" else "-" for letter in name)


def _see_through(run: Run, folder: Path) -> None:
    # Python must not import from the folder, whose files may be anybody's.
    environment = dict(os.environ) | {"PYTHONSAFEPATH": "1"}
    command = [sys.executable, "-m", "nearfield.web.worker", str(run.record)]
    with (run.record / "log.txt").open("xb") as log:
        subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,  # Ctrl+C then stops the workbench alone.
        )
    if run.state["stage"] == "running":
        run.tell("interrupted")
