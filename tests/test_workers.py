"""The sentence stage on threads and processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import count, cycle, islice
from threading import Event

import psutil
import pytest

import kgx
from kgx.folding import Folding
from kgx.models.folder import choose_folder
from kgx.models.relations import RelationModel
from kgx.options import Device
from kgx.parallel import ordered_map
from kgx.pipeline import Pipeline, Settings
from kgx.rulebook import builtin_rules
from kgx.statements.analyser import Analyser
from kgx.text.sources import find_sources
from kgx.workers import local
from kgx.workers.analysis import CHUNK_SENTENCES
from kgx.workers.finder import Recipe
from kgx.workers.findings import analysis_of, finding_of
from kgx.workers.process import WorkerProcess


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Settings(jobs=1))


@pytest.fixture(scope="module")
def expected(pipeline, examples):
    return list(pipeline.analyse(pipeline.read(find_sources([examples / "coffee.txt"]))))


def test_a_finding_loses_nothing_even_as_json(expected):
    analyser = Analyser(RelationModel(choose_folder("relations")), builtin_rules(), Folding())
    for analysis in expected[:10]:
        finding = finding_of(analyser.analyse(replace(analysis.sentence, start=0)))
        assert analysis == analysis_of(analysis.sentence, json.loads(json.dumps(finding)))
        assert analysis == analyser.analyse(analysis.sentence)


def test_processes_agree_with_one_thread_and_a_death_is_an_error(expected, monkeypatch):
    sent, submit = [], WorkerProcess.submit
    monkeypatch.setattr(local, "SENTENCES_BEFORE_PROCESSES", 0)
    monkeypatch.setattr(WorkerProcess, "submit", lambda self, texts: sent.extend(texts) or submit(self, texts))
    before = set(psutil.Process().children())

    def slowly():
        for analysis in cycle(expected):
            time.sleep(0.02)
            yield analysis.sentence

    with closing(Pipeline(Settings(jobs=4)).analyse(slowly())) as analyses:
        for analysis, wanted in zip(analyses, cycle(expected)):
            assert analysis == wanted
            if len(sent) > 2 * len(expected):
                break
        first, _ = sorted(set(psutil.Process().children()) - before, key=lambda child: child.pid)
        first.kill()
        with pytest.raises(kgx.KgxError, match="worker process ended"):
            list(analyses)
    assert set(psutil.Process().children()) == before


def test_a_process_that_cannot_load_the_model_does_not_count_as_started(tmp_path):
    recipe = Recipe.of(choose_folder("relations").path, builtin_rules(), Device.CPU)
    with closing(WorkerProcess(replace(recipe, model=tmp_path / "gone"), recipe.versions(), 1)) as worker:
        with pytest.raises(kgx.KgxError, match="no model in"):
            worker.submit(["Smoking causes lung cancer."]).result()
        assert not worker.has_started


def test_a_script_needs_no_main_guard_and_leaves_no_worker_when_killed(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, kgx, kgx.workers.local\n"
        "kgx.workers.local.SENTENCES_BEFORE_PROCESSES = 0\n"
        "for statement in kgx.Extractor(kgx.Settings(jobs=4)).statements('-'):\n"
        "    print(statement.relation, flush=True)\n"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], bufsize=0, **pipes) as script:
        script.stdin.write(b"Smoking causes lung cancer.\n")
        assert script.stdout.readline() == b"causes\n"
        assert len(psutil.Process(script.pid).children()) == 2
        script.kill()
        assert script.stderr.read() == b""  # the workers share it, so it ends only when they do


def test_a_script_may_end_in_the_middle_of_its_statements(examples):
    script = f"""if True:
        import kgx, kgx.workers.local
        kgx.workers.local.SENTENCES_BEFORE_PROCESSES = 0
        statements = kgx.Extractor(kgx.Settings(jobs=4)).statements({str(examples / "coffee.txt")!r})
        next(statements)"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_output_does_not_depend_on_jobs_or_hash_seed(run_kgx, examples):
    one, many = (
        run_kgx("extract", examples / "coffee.txt", "--jobs", jobs, env=os.environ | {"PYTHONHASHSEED": jobs}).stdout
        for jobs in "15"
    )
    assert one == many and "kgx:causes" in one


def test_no_sentence_waits_for_the_next(pipeline, expected):
    answered = Event()

    def in_turn():
        for analysis in expected[:5]:
            yield analysis.sentence
            assert answered.wait(60)
            answered.clear()

    for analysis, wanted in zip(pipeline.analyse(in_turn()), expected[:5], strict=True):
        assert analysis == wanted
        answered.set()


def test_an_endless_input_is_read_only_a_little_ahead(pipeline, expected):
    numbers = count()
    with closing(pipeline.analyse(expected[0].sentence for _ in numbers)) as analyses:
        assert list(islice(analyses, 3)) == expected[:1] * 3
        time.sleep(0.3)
        assert next(numbers) < 8 * CHUNK_SENTENCES


def test_results_before_a_failure_still_come_out():
    def items():
        yield from (1, 2)
        raise kgx.KgxError("bad row")

    results = ordered_map(str, items(), 2)
    assert list(islice(results, 2)) == ["1", "2"]
    with pytest.raises(kgx.KgxError, match="bad row"):
        next(results)


@pytest.mark.parametrize("odd", ["z" * 5000, ", ".join(f"metal{number}" for number in range(2000))[:6000]], ids=len)
def test_a_huge_word_or_list_is_taken_in_bounded_pieces(extractor, odd):
    found = list(extractor.statements(text=f"They are all made of {odd}.\n\nSmoking causes lung cancer."))
    assert found[-1].subject.label == "smoking"
    assert all(len(statement.sentence.text) <= 2000 for statement in found)
