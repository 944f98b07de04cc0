import logging
import subprocess
import sys

from nearfield.cli.help_texts import current_texts, stored_texts
from nearfield.cli.terminal import _Messages
from nearfield.notices import Progress


def test_the_stored_help_is_that_of_the_signatures():
    stored, current = ({words: text.split() for words, text in x.items()} for x in (stored_texts(), current_texts()))
    assert stored == current, "Run: python -m nearfield.cli.help_texts"


def test_a_commands_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "nearfield", "fit", "glass", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "--target" in done.stdout
    assert "click" in done.stderr and "numpy" not in done.stderr


def test_a_log_file_gets_a_steps_end_and_a_count_every_ten_seconds(capsys):
    messages = _Messages()
    for done in range(1, 26):
        progress = Progress("Fitting", done, 25)
        facts = {"msg": str(progress), "progress": progress, "created": done, "levelno": logging.INFO}
        messages.emit(logging.makeLogRecord(facts))
    assert capsys.readouterr().err.splitlines() == [f"Fitting: {done} of 25" for done in (10, 20, 25)]
