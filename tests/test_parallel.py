import logging
import os
import time

import pandas as pd
import pytest
from distributed import LocalCluster

import nearfield
from nearfield.parallel import run_tasks, start_task, workers

SETTINGS = {"basis": "wt", "log": True, "models": ["gp", "lgbm"]}


@pytest.fixture(scope="module")
def alone(glasses):
    return nearfield.fit_glass(glasses, "rate", jobs=1, **SETTINGS).scores


def test_two_processes_give_the_same_numbers(glasses, alone):
    pd.testing.assert_frame_equal(
        nearfield.fit_glass(glasses, "rate", jobs=2, **SETTINGS).scores, alone, check_exact=True
    )


def test_predictions_in_batches_on_two_processes_are_those_made_at_once(glasses, monkeypatch):
    model = nearfield.fit_glass(glasses, "rate", jobs=1, **SETTINGS).model
    at_once = nearfield.predict(model, glasses, basis="wt")
    monkeypatch.setattr("nearfield.model.model.ROWS_PER_BATCH", 7)
    pd.testing.assert_frame_equal(nearfield.predict(model, glasses, basis="wt", jobs=2), at_once, rtol=1e-10)
    with pytest.raises(nearfield.InputError, match="`jobs` is the number of worker processes"):
        nearfield.predict(model, glasses, basis="wt", jobs=0)


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(glasses, alone, caplog):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster:
        with workers(scheduler=cluster.scheduler_address):
            assert os.getpid() not in run_tasks(os.getpid, [()] * 4)
        victim, killed = cluster.workers[0].process.pid, []

        def kill_after_the_second_fit(record):
            if getattr(record, "progress", None) == ("Fitting", 2, 6) and not killed:
                os.kill(victim, 9)
                killed.append(victim)
            return True

        caplog.set_level(logging.INFO, "nearfield")
        caplog.handler.addFilter(kill_after_the_second_fit)
        study = nearfield.fit_glass(glasses, "rate", scheduler=cluster.scheduler_address, **SETTINGS)
        caplog.handler.removeFilter(kill_after_the_second_fit)
    assert killed
    pd.testing.assert_frame_equal(study.scores, alone, check_exact=True)


calls = []


def square_unless_stopped(number):
    calls.append(number)
    if calls == [0, 1, 2]:
        raise KeyboardInterrupt
    return number**2


def test_an_interrupted_run_repeats_only_what_was_unfinished(tmp_path):
    tasks = [(number,) for number in range(4)]
    with pytest.raises(KeyboardInterrupt), workers(1, checkpoints=tmp_path):
        run_tasks(square_unless_stopped, tasks)
    with workers(1, checkpoints=tmp_path):
        assert run_tasks(square_unless_stopped, tasks) == [0, 1, 4, 9]
    assert calls == [0, 1, 2, 2, 3]


def test_this_process_and_a_worker_share_the_tasks_and_a_failure_leaves_them_usable():
    def process_after_a_pause(number):
        time.sleep(0.05)
        return os.getpid() if number >= 0 else 1 / 0

    with workers(2):
        assert start_task(os.getpid)() != os.getpid()
        processes = set(run_tasks(process_after_a_pause, [(number,) for number in range(40)]))
        assert len(processes) == 2 and os.getpid() in processes
        with pytest.raises(ZeroDivisionError):
            run_tasks(process_after_a_pause, [(1,), (-1,), (1,), (1,)])
        assert start_task(pow, 2, 3)() == 8
