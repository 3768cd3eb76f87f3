import io

import pytest
from rich.console import Console

from raytaxo import progress
from raytaxo.progress import ProgressBar


def test_quick_work_leaves_nothing_in_a_log(capsys):
    with ProgressBar("Building") as bar:
        bar(1, 2)
        bar(2, 2)
    assert capsys.readouterr().err == ""


def test_a_lasting_bar_logs_its_first_and_last_calls(capsys):
    with ProgressBar("warm start", lasting=True) as bar:
        for done in (1, 2, 3):
            bar(done, 3, f"loss {done}")
    assert capsys.readouterr().err == "warm start 1/3: loss 1\nwarm start 3/3: loss 3\n"


def test_long_work_logs_each_phase_with_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with ProgressBar("Reading") as bar:
        for call in [("Adapting", 1, 3), ("Adapting", 2, 3), ("Classifying", 5, 9)]:
            bar.phase(*call)
    lines = capsys.readouterr().err.splitlines()
    assert lines == ["Adapting 1/3", "Adapting 2/3: 0:00:00 left", "Classifying 5/9"]


@pytest.mark.parametrize("called", [False, True])
def test_a_terminal_has_a_bar_once_there_is_progress(monkeypatch, called):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True)
    monkeypatch.setattr(progress, "_console", lambda: console)
    with ProgressBar("Placing [new]", lasting=True) as bar:
        if called:
            bar(1, 4)
    assert ("Placing [new]" in screen.getvalue() and "25%" in screen.getvalue()) == called
