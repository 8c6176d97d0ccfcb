"""`--cluster`, with a real scheduler and workers on loopback."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import kgx
from kgx.models.folder import SHIPPED
from kgx.pipeline import Pipeline, Settings
from kgx.text.sources import find_sources
from kgx.workers import cluster, finder

SMOKING = "Smoking causes lung cancer."


class Dask(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        while not (folder / "scheduler.json").exists() or not (folder / "scheduler.json").read_text().endswith("}"):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def worker(self, name):
        return self._start("worker", self.address, "--name", name, "--no-nanny", "--nthreads", "1")

    def _start(self, *arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [Path(sys.executable).with_name("dask"), *arguments, *local]
        process = self.enter_context(subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        self.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The tests run in order: with no workers, with workers, and with the scheduler gone."""
    with Dask(tmp_path_factory.mktemp("dask")) as dask:
        yield dask


def statements(address, text=SMOKING, **settings):
    return list(kgx.Extractor(Settings(cluster=address, **settings)).statements(text=text))


def test_no_workers_is_an_error(dask, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0.1)
    monkeypatch.setattr(cluster, "_SECONDS_BETWEEN_CHECKS", 0.2)
    with pytest.raises(kgx.KgxError, match="has had no workers"):
        statements(dask.address)


def test_a_worker_killed_mid_run_changes_nothing(dask, examples):
    local = Pipeline(Settings(jobs=1))
    sentences = list(local.read(find_sources([examples / "coffee.txt"]))) * 2
    doomed, _ = dask.worker("doomed"), dask.worker("survivor")
    with Client(dask.address, set_as_default=False) as client, ThreadPoolExecutor(1) as pool:
        client.wait_for_workers(2, timeout=120)
        doomed.send_signal(signal.SIGSTOP)  # so that it is sure to die with work in hand
        found = pool.submit(list, Pipeline(Settings(cluster=dask.address)).analyse(sentences))
        while not any(client.processing(["doomed"]).values()):
            assert not found.done()
            time.sleep(0.05)
        doomed.kill()
    assert found.result() == list(local.analyse(sentences))


def test_own_rules_and_a_model_at_a_shared_path_are_used(dask, tmp_path):
    model = shutil.copytree(SHIPPED / "relations", tmp_path / "model")
    settings = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(settings | {"calibration": [0, 1]}))
    (tmp_path / "plurals.toml").write_text('irregular_plurals = ["cancers > canker"]')
    found = statements(dask.address, "Smoking causes lung cancers.", models=[model], rules=tmp_path)
    assert ("lung canker", 0.73) in [(statement.object.label, statement.confidence) for statement in found]


def test_a_worker_that_differs_is_refused(dask, tmp_path, monkeypatch):
    model = shutil.copytree(SHIPPED / "relations", tmp_path / "model")
    extractor = kgx.Extractor(Settings(cluster=dask.address, models=[model]))
    (model / "model.json").write_text((model / "model.json").read_text() + "\n")
    with pytest.raises(kgx.KgxError, match=r"A worker has model \w+ where this run has"):
        extractor.graph(text=SMOKING)
    shutil.rmtree(model)
    with pytest.raises(kgx.KgxError, match="A worker has no model in"):
        extractor.graph(text=SMOKING)
    monkeypatch.setattr(finder, "_code_digest", lambda: "edited")
    with pytest.raises(kgx.KgxError, match=r"A worker has kgx \w+ where this run has edited"):
        statements(dask.address)


def test_losing_the_scheduler_gets_one_sentence(dask, kgx_command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [kgx_command, "extract", "-", "-f", "jsonl", "--cluster", dask.address]
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        process.stdin.write(f"{SMOKING}\n".encode())
        assert json.loads(process.stdout.readline())["relation"] == "causes"
        dask.scheduler.kill()
        _, said = process.communicate(f"{SMOKING}\n".encode(), timeout=60)
    assert (process.returncode, said.decode()) == (2, f"kgx: Lost the connection to the scheduler at {dask.address}.\n")


def test_a_scheduler_that_cannot_be_reached_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address in f"tcp://127.0.0.1:{silent.getsockname()[1]}", "http://127.0.0.1:8787", "":
            with pytest.raises(kgx.KgxError, match="Cannot reach a Dask scheduler"):
                statements(address)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(kgx.KgxError, match=r'pip install "\.\[cluster\]"'):
        statements("")
