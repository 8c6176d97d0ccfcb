"""`kgx extract` at the terminal: statements, pipes and bad input."""

import csv
import io
import json
import os
import pty
import resource
import signal
import subprocess
import sys

import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgx

SENTENCE = "Smoking causes lung cancers.\n"
GERMAN = "Rauchen verursacht Krebs. Die Lunge ist ein Organ des Menschen. Kupfer und Eisen sind Metalle.\n"


def test_json_lines_shape(run_kgx, tmp_path):
    (tmp_path / "corpus.txt").write_text(SENTENCE)
    result = run_kgx("extract", "corpus.txt", "-f", "jsonl")
    record = json.loads(result.stdout)
    assert 0.8 < record.pop("confidence") < 1
    assert all(0.5 < record[side].pop("term_score") <= 1 for side in ("subject", "object"))
    assert record == {
        "source": "corpus.txt",
        "location": "line 1",
        "sentence": "Smoking causes lung cancers.",
        "sentence_start": 0,
        "relation": "causes",
        "method": "model",
        "subject": {"text": "Smoking", "label": "smoking", "start": 0, "end": 7, "is_name": False},
        "object": {"text": "lung cancers", "label": "lung cancer", "start": 15, "end": 27, "is_name": False},
    }
    assert result.stderr.startswith("1 statement from 4 words") and "\x1b" not in result.stderr


def test_csv_keeps_a_formula_as_text(run_kgx):
    [row] = csv.DictReader(io.StringIO(run_kgx("extract", "-", "-f", "csv", stdin="=SUM(A1): " + SENTENCE).stdout))
    assert (row["relation"], row["object_label"]) == ("causes", "lung cancer")
    assert row["sentence"].startswith("'=SUM")


def test_a_sentence_gives_the_same_statements_alone_as_among_others(extractor, examples):
    def shape(statement):
        return statement.subject.label, statement.relation, statement.object.label, statement.confidence

    together = list(extractor.statements(examples / "coffee.txt"))
    sentences = dict.fromkeys(statement.sentence.text for statement in together)
    assert len(sentences) > 20
    assert [shape(s) for sentence in sentences for s in extractor.statements(text=sentence)] == list(
        map(shape, together)
    )


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([SENTENCE, "metals such as tin", "\r\n", " (", "😀 ", "e\u0301"]) | st.text(max_size=9))
)
@pytest.mark.filterwarnings("ignore::kgx.SkippedTextWarning")
def test_offsets_slice_back_in_any_text(extractor, parts):
    text = SENTENCE + "\n" + "".join(parts)
    try:
        statements = list(extractor.statements(text=text))
    except kgx.KgxError as error:
        assert "not in English" in str(error)
        return
    assert statements
    for statement in statements:
        assert text.startswith(statement.sentence.text, statement.sentence.start)
        assert all(text[m.start : m.end] == m.text for m in (statement.subject, statement.object))


def test_an_open_pipe_streams_and_a_closed_one_ends_quietly(kgx_command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([kgx_command, "extract", "-", "-f", "jsonl"], bufsize=0, **pipes) as process:
        process.stdin.write(SENTENCE.encode())
        assert json.loads(process.stdout.readline())["relation"] == "causes"
        process.stdout.close()
        process.stdin.write(SENTENCE.encode())
        assert process.stderr.read() == b""


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_the_old_output(kgx_command, tmp_path, interruption):
    (tmp_path / "out.ttl").write_text("old")
    command = [kgx_command, "extract", "-", "-o", tmp_path / "out.ttl"]

    def listen():
        signal.signal(interruption, signal.SIG_DFL)  # a background job may inherit it as ignored

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, bufsize=0, preexec_fn=listen, **pipes) as process:
        process.stdin.write(SENTENCE.encode() + b"\n" * 100_000)  # more than a pipe holds, so kgx has started reading
        process.send_signal(interruption)
        assert process.wait() == 128 + interruption
        assert b"Traceback" not in process.stderr.read()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.ttl": "old"}


def test_a_full_disk_leaves_the_old_output(run_kgx, tmp_path, examples):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "out.ttl").write_text("old")
    result = run_kgx("extract", examples / "coffee.txt", "-o", "out.ttl", status=2, preexec_fn=limit_file_size)
    assert result.stderr == "kgx: Cannot write out.ttl: file too large.\n"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.ttl": "old"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("good.txt missing.txt", "missing.txt does not exist"),
        ("good.txt picture.txt", "picture.txt is a binary file"),
        ("good.txt -o nowhere/out.ttl", "Cannot write nowhere/out.ttl"),
        ("good.txt -o ./good.txt", "is also an input"),
        ("mixed.txt", "mixed.txt is not all in one text encoding"),
        ("german.txt", "german.txt is not in English"),
        ("good.txt --base terms", "--base needs an absolute IRI"),
        ("good.txt --graph urn:x", "--graph needs a format"),
        ("good.txt --graph=", "--graph needs an absolute IRI"),
        ("good.txt --cache good.txt", "it is a file, not a folder"),
        ("good.txt --model .", "not a kgx model folder"),
        ("good.txt --rules nowhere", "not a folder with .toml"),
    ],
)
def test_bad_input_gets_one_sentence_and_no_output(run_kgx, tmp_path, arguments, message):
    (tmp_path / "good.txt").write_text(SENTENCE)
    (tmp_path / "mixed.txt").write_bytes("A café and a ".encode() + "café.".encode("cp1252"))
    (tmp_path / "german.txt").write_text(GERMAN)
    (tmp_path / "picture.txt").write_bytes(bytes(range(256)) * 4)
    result = run_kgx("extract", *arguments.split(), "-f", "jsonl", status=2)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert result.stdout == "" and (tmp_path / "good.txt").read_text() == SENTENCE


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is installed")
def test_cuda_without_cuda_says_what_to_install(run_kgx):
    assert "onnxruntime-gpu" in run_kgx("extract", "-", "--device", "cuda", status=2).stderr


def test_a_terminal_gets_a_progress_bar(kgx_command, examples, tmp_path):
    reader, terminal = pty.openpty()
    command = [kgx_command, "extract", examples / "coffee.txt", "-o", tmp_path / "out.ttl"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b" words in " not in shown:
            shown += os.read(reader, 4096)
    assert b"Reading" in shown and b"concepts" in shown


def test_help_loads_no_heavy_library():
    script = "import sys, kgx.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "onnxruntime", "rdflib", "pyoxigraph", "torch"} & set(loaded)


def test_the_api_takes_what_python_programs_pass(extractor):
    assert [found.object.label for found in extractor.statements(text="Smoking causes cancer. \ud800")] == ["cancer"]
    with pytest.raises(kgx.KgxError, match="auto, cpu, cuda"):
        kgx.Extractor(kgx.Settings(device="gpu"))
    with pytest.raises(kgx.KgxError, match=r"^nowhere is not a kgx model folder"):
        kgx.Extractor(kgx.Settings(models="nowhere"))
