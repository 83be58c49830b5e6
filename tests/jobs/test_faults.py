"""The fault trials, small."""

from functools import partial

import pytest

from tests.harness import postgres
from tests.harness.service import Service
from tests.support import fault_trials as trials


def test_kills_lose_nothing_and_store_nothing_twice(service):
    trials.kill_storm(service, jobs=18, kills=3, worker_processes=1)


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_host_that_is_cut_off_loses_its_job_and_can_come_back(service):
    trials.lost_host(service, comes_back=True, ASSAYD_TAKEOVER_SECONDS=3)


@pytest.mark.skipif(not postgres.PROGRAMS, reason="needs PostgreSQL's server programs")
def test_postgresql_may_crash_under_load(tmp_path):
    with postgres.own_server() as server, Service(tmp_path, server.url) as service:
        trials.outage_under_load(service, partial(trials.restart_of, server))


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_disk_may_fill_under_load(service):
    trials.outage_under_load(service, trials.full_disk)


@pytest.mark.parametrize("database", ["postgresql"])
def test_every_result_reaches_a_receiver_that_fails(service):
    calls, messages = trials.failing_receiver(service, results=200, kills=1)
    assert calls > messages == 20
