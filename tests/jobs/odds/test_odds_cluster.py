"""Draws on a real Dask cluster of this computer, and what such a cluster is sent."""

import os
import pickle
import socket
from pathlib import Path

import polars as pl
import psutil
import pytest

import whogets
from whogets.common.errors import Findings
from whogets.jobs.admit.admission import admission
from whogets.jobs.odds import cluster
from whogets.jobs.odds.solve import Trials
from whogets.results.run import Stopwatch

EXAMPLE = Path(__file__).parents[3] / "examples" / "charter-network"
TABLES = EXAMPLE / "applicants.csv", EXAMPLE / "programmes.csv"
ARGUMENTS = {"rules": EXAMPLE / "rules.toml", "draws": 50, "by": "Free meals"}
NEAREST = {"place": "nearest", "distance": "far"}


def listening():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = (each for process in family for each in process.net_connections())
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def published(result, folder):
    result.save(folder)
    return {path.name: path.read_bytes() for path in folder.glob("*.*") if path.suffix != ".json"}


def test_a_local_cluster(tmp_path):
    """One test, since a cluster takes seconds to start, and tests may run in several processes."""
    alone, before = published(whogets.odds(*TABLES, **ARGUMENTS), tmp_path / "alone"), listening()
    assert alone.keys() == {"odds.csv", "programmes.csv", "groups.csv", "report.html"}
    with cluster.on_this_computer(2) as client:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        assert "bokeh" not in client.cluster.scheduler.services

        at_address = whogets.odds(*TABLES, **ARGUMENTS, scheduler=client.scheduler.address)
        assert published(at_address, tmp_path / "at an address") == alone

        with pytest.raises(whogets.InputError, match=r'row 3, column "mark": is blank'):
            blank_only_at_an_unlisted_programme(client=client)

        victims, done = list(client.run(os.getpid).values())[:1], []

        def kill_a_worker(count, _):
            done.append(count)
            if victims:
                psutil.Process(victims.pop()).kill()

        survived = whogets.odds(*TABLES, **ARGUMENTS, client=client, on_draws=kill_a_worker)
        assert published(survived, tmp_path / "survived") == alone
        assert done == sorted(set(done)) and len(done) > 10 and done[-1] == 50
    assert listening() == before


def blank_only_at_an_unlisted_programme(**more):
    """Only when b loses X, which the first draw doesn't make happen, is their blank mark needed."""
    applicants = pl.DataFrame({"id": ["a", "b"], "mark": [1, None], "choice 1": ["X", "X"]})
    programmes = pl.DataFrame({"programme": ["X", "Y"], "seats": [1, 1], "weight": [0, 1]})
    rules = {
        "scores": {"total": {"mark": "weight"}},
        "values": {"far": "programme.seats"},
        "ranking": {"by": ["total desc"], "ties": "lottery", "seed": "1"},
        "leftover": NEAREST,
    }
    try:
        whogets.odds(applicants, programmes, rules=rules, draws=1)
    except whogets.InputError:
        pytest.fail("the first draw should not need the mark")
    whogets.odds(applicants, programmes, rules=rules, draws=20, **more)


def test_the_market_travels_between_workers_as_plain_bytes(tmp_path):
    parcel, arrays = cluster._Parcel(sent(*secrets(tmp_path))), []
    before = parcel.trials.tally(range(2))
    moved = pickle.loads(pickle.dumps(parcel, protocol=5, buffer_callback=arrays.append))
    assert arrays == [] and (moved.trials.tally(range(2)).accepted == before.accepted).all()


@pytest.mark.parametrize("accepts", [False, True])
def test_an_address_that_does_not_answer(office, monkeypatch, accepts):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if accepts:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        command = f"odds {TABLES[0]} {TABLES[1]} --rules {ARGUMENTS['rules']} --scheduler {address}"
        done = office.run(command, expect=2)
    assert f'--scheduler: no Dask scheduler answers at "{address}"' in done.err
    assert not Path("result").exists()


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda _: None)
    with pytest.raises(whogets.InputError, match=r'pip install "whogets\[cluster\]"'):
        whogets.odds(*TABLES, **ARGUMENTS, workers=2)
    assert whogets.odds(*TABLES, **ARGUMENTS | {"draws": 1}).verdict


def secrets(tmp_path, **rules):
    """Whatever must stay here has the word "secret" in it."""

    def texts(kind, count=4):
        return [f"secret {kind} number {n % count}" for n in range(4)]

    applicants = {"id": texts("id"), "name": texts("name"), "family": texts("family", 2)}
    applicants |= {"email": texts("email"), "tickets": [1, 2, 1, 1], "choice 1": texts("school", 1)}
    programmes = {"programme": texts("school"), "name": texts("title"), "seats": [1] * 4}
    programmes |= {"head": texts("head"), "zone": ["the northern zone"] * 4}
    tables = {
        "secret applicants": applicants,
        "secret programmes": programmes,
        "secret joined": {"id": texts("id"), "home": ["the northern zone"] * 4},
        "secret held": {"applicant": texts("id")[:1], "programme": texts("school")[:1]},
    }
    for name, columns in tables.items():
        pl.DataFrame(columns).write_csv(tmp_path / f"{name}.csv")
    people, places, joined, held = (tmp_path / f"{name}.csv" for name in tables)
    rules = {
        "values": {"far": "programme.seats", "unused": "id == 'secret id number 1'"},
        "families": {"id": "family"},
        "tier": [{"name": "secret tier", "only": "home == programme.zone"}],
        "ranking": {"by": [], "ties": "lottery", "seed": "secret seed", "tickets": "tickets"},
        "output": {"carry": ["email"]},
    } | rules
    return (people, places), {"join": joined, "rules": rules, "held": held}


def sent(tables, given):
    arguments = None, given["join"], given["rules"], None, given["held"], None, False
    instance = admission(*tables, *arguments, Findings(), Stopwatch(None)).instance
    return cluster.packed(Trials(instance, 1))


def test_only_numbers_are_sent(tmp_path):
    data = sent(*secrets(tmp_path, eligibility="id != 'secret id number 3'"))
    assert b"secret" not in data and b"northern" not in data


def test_a_leftover_round_adds_only_the_columns_that_its_rules_read(tmp_path):
    data = sent(*secrets(tmp_path, leftover=NEAREST))
    assert b"secret" not in data and b"the northern zone" in data


@pytest.mark.parametrize("column", ["id", "name", "family"])
def test_a_leftover_round_that_reads_who_someone_is_stays_here(tmp_path, column):
    tables, given = secrets(tmp_path, leftover=NEAREST, eligibility=f"{column} != 'somebody'")
    with pytest.raises(whogets.InputError, match=f'would need "{column}"'):
        whogets.odds(*tables, **given, workers=2)
