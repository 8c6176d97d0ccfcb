"""`--cache`."""

import json
import random
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

import kgx
from kgx.models.folder import SHIPPED
from kgx.options import Device
from kgx.rulebook import builtin_rules
from kgx.workers import finder
from kgx.workers.cache import Cache, cache_file
from kgx.workers.finder import Finder, Recipe

SMOKING, FROST = "Smoking causes lung cancer.", "Frost causes dieback."
TEXTS = [f"Sentence {number}." for number in range(300)]


@pytest.fixture
def modelled(monkeypatch):
    """The sentences that reach the model."""
    texts, find = [], Finder.__call__
    monkeypatch.setattr(Finder, "__call__", lambda self, chunk: texts.extend(chunk) or find(self, chunk))
    return texts


def measure(texts):
    return [[0, [[text, len(text)]], []] for text in texts]


def test_a_rerun_pays_only_for_new_sentences(extractor, examples, tmp_path, modelled):
    shutil.copy(examples / "coffee.txt", tmp_path)
    cached = kgx.Extractor(kgx.Settings(cache=tmp_path / "cache"))
    list(cached.statements(tmp_path))
    (tmp_path / "coffee.txt").rename(tmp_path / "moved.txt")
    (tmp_path / "added.txt").write_text(SMOKING)
    modelled.clear()
    found = list(cached.statements(tmp_path))
    assert modelled == [SMOKING]
    assert found == list(extractor.statements(tmp_path / "added.txt", tmp_path / "moved.txt"))


def test_a_killed_run_resumes(kgx_command, tmp_path, modelled):
    command = [kgx_command, "extract", "-", "-f", "jsonl", "--cache", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(f"{SMOKING}\n".encode())
        assert json.loads(process.stdout.readline())["relation"] == "causes"
        process.kill()
    assert len(list(kgx.Extractor(kgx.Settings(cache=tmp_path)).statements(text=f"{SMOKING} {FROST}"))) == 2
    assert modelled == [FROST]


def test_whatever_could_change_a_result_changes_the_file(tmp_path, monkeypatch):
    model = shutil.copytree(SHIPPED / "relations", tmp_path / "model")
    recipe = Recipe.of(model, builtin_rules(), Device.CPU)

    def name(recipe, on_gpu=False):
        return cache_file(tmp_path, recipe, on_gpu=on_gpu)

    assert name(recipe) == name(replace(recipe, model=SHIPPED / "relations"))
    names = [name(recipe), name(recipe, on_gpu=True), name(replace(recipe, rules=replace(recipe.rules, hedges=())))]
    with (model / "encoder.onnx").open("r+b") as weights:
        weights.seek(1_000_000)
        weights.write(b"retrained")
    names.append(name(recipe))
    monkeypatch.setattr(finder, "_code_digest", lambda: "edited")
    assert len({*names, name(recipe)}) == 5


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_never_gives_a_wrong_finding(tmp_path, seed):
    path, chance = tmp_path / "cache", random.Random(seed)
    Cache(path, measure)(TEXTS)
    content = bytearray(path.read_bytes())
    header, schema, anywhere = range(100), range(3950, 4096), range(len(content))
    at, length = chance.choice([header, schema, anywhere][seed % 3]), chance.choice([1, 8, 5000])
    content[at : at + length] = chance.randbytes(length)
    path.write_bytes(content[: None if seed % 5 else at])
    assert Cache(path, measure)(TEXTS) == measure(TEXTS)


def test_only_a_damaged_entry_is_redone(tmp_path):
    redone = []
    Cache(tmp_path / "cache", measure)(TEXTS)
    with closing(sqlite3.connect(tmp_path / "cache")) as database, database:
        database.execute("UPDATE findings SET entry = (SELECT entry FROM findings WHERE rowid = 1) WHERE rowid = 2")
        database.execute("UPDATE findings SET entry = substr(entry, 1, 20) WHERE rowid = 3")
    cache = Cache(tmp_path / "cache", lambda texts: redone.extend(texts) or measure(texts))
    assert cache(TEXTS) == cache(TEXTS) == measure(TEXTS)
    assert redone == TEXTS[1:3]


def test_runs_share_a_folder(tmp_path):
    def run(step):
        cache = Cache(tmp_path / "cache", measure)
        return [finding for start in range(0, len(TEXTS), step) for finding in cache(TEXTS[start : start + step])]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, (3, 5, 7, 11))) == [measure(TEXTS)] * 4
    assert Cache(tmp_path / "cache", None)(TEXTS) == measure(TEXTS)


def test_a_cache_that_cannot_be_kept_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(kgx.KgxError, match=r"Cannot keep a cache in .*file"):
        Cache(tmp_path / "file" / "cache", measure)
