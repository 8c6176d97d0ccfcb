import gzip
import textwrap
import time
import tracemalloc
import unicodedata
from itertools import islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx.rulebook import builtin_rules
from kgx.text.documents import read_lines
from kgx.text.language import LanguageFilter
from kgx.text.lines import MAX_LINE, Line
from kgx.text.sentences import MAX_SENTENCE, SentenceSplitter
from kgx.text.sources import Source, find_sources

SPLITTER = SentenceSplitter(builtin_rules())
PROSE = [
    "Coffee leaf rust is a fungal disease that reached Brazil in 1970.",
    "Dr. Okafor of the International Coffee Organization Statistics Committee counted 12 outbreaks.",
    "Some bacteria, e.g. E. coli and S. aureus, cause food poisoning (see Fig. 3).",
    "The U.S. Department of Agriculture lists (a) borers, (b) miners and (c) scales as pests.",
    "Does frost – even a light one – cause crop failure?",
    'She wrote that "shade trees shelter the young plants."',
    "Most of the harvest goes to Germany, Italy, Japan, Belgium, Canada, France, Spain and South Korea.",
    "The soil in that valley has a pH of 5.5 and holds 2.4 per cent carbon.",
    "The number of farms in the district fell to 45.",
    "The café in São Paulo roasts its own beans.",
]
PARAGRAPHS = st.lists(st.lists(st.sampled_from(PROSE), min_size=1, max_size=5), min_size=1, max_size=4)


def split(text):
    return list(SPLITTER.split("text", read_lines(Source("text", text=text))))


def texts(text):
    return [" ".join(sentence.text.split()) for sentence in split(text)]


@given(st.text() | st.lists(st.sampled_from([*PROSE, *"\n\r .#-(", "\r\n", "1. ", "x" * 900])).map("".join))
def test_offsets_slice_back_in_order(text):
    sentences = split(text)
    assert all(text[s.start : s.start + len(s.text)] == s.text == s.text.strip() for s in sentences)
    assert all(0 < len(s.text) <= MAX_SENTENCE for s in sentences)
    assert all(first.start + len(first.text) <= second.start for first, second in pairwise(sentences))


@given(PARAGRAPHS, st.integers(60, 100), st.sampled_from(["\n", "\r\n", "\r"]))
def test_wrapping_changes_nothing(paragraphs, width, line_end):
    wrapped = "\n\n".join(textwrap.fill(" ".join(paragraph), width) for paragraph in paragraphs)
    assert texts(wrapped.replace("\n", line_end)) == [sentence for paragraph in paragraphs for sentence in paragraph]


@given(PARAGRAPHS)
def test_headings_and_paragraphs_need_no_blank_lines(paragraphs):
    text = "".join(f"Pests and diseases\n{' '.join(paragraph)}\n" for paragraph in paragraphs)
    assert texts(text) == [sentence for paragraph in paragraphs for sentence in ("Pests and diseases", *paragraph)]


@given(PARAGRAPHS)
def test_accents_and_spaces_do_not_move_a_boundary(paragraphs):
    text = "\n\n".join(textwrap.fill(" ".join(paragraph), 72) for paragraph in paragraphs)
    odd = unicodedata.normalize("NFD", text).replace(" ", "\u00a0")
    assert [unicodedata.normalize("NFC", sentence) for sentence in texts(odd)] == texts(text)


@pytest.mark.parametrize(
    ("above", "kept"),
    [
        ("Health", "Health"),
        ("Where it comes from", "Where it comes from"),
        ("The Effects of Tobacco on the Health of Farm Workers in Europe", None),
        ("# Why the effects of tobacco on farm workers are hard to measure", "Why the effects"),
        ("The effects of tobacco on the health of farm workers in Europe\n" + "=" * 62, "The effects"),
        ("- dust from the drying sheds, which workers breathe for many hours", "dust from"),
        ("1. Dust from the drying sheds", "Dust from"),
        ("The hazards are these:", None),
    ],
)
@pytest.mark.parametrize("below", ["Smoking causes lung cancer.", "mRNA carries the message.", "20 farms closed."])
def test_a_heading_or_list_item_stays_apart(above, kept, below):
    first, second = texts(f"{above}\n{below}\n")
    assert first.startswith(kept or above)
    assert second == below


def test_list_items_stay_apart_and_whole():
    text = (
        "A grower must:\n(a) prune the trees after the harvest, and burn what is cut off; and\n(b) clear the weeds;\n"
        "keep records\n- ask the local office of the agriculture ministry about the\n  Rust Control Programme\n"
    )
    assert texts(text) == [
        "A grower must:",
        "prune the trees after the harvest, and burn what is cut off; and",
        "clear the weeds;",
        "keep records",
        "ask the local office of the agriculture ministry about the Rust Control Programme",
    ]


def test_a_location_is_the_line_that_the_sentence_starts_on():
    long_line = "a" * (MAX_LINE - 1) + "\r\n"
    sentences = split(f"{long_line}\r\nFrost kills plants. Rust is a\r\ndisease. Rain falls.")
    assert [sentence.location for sentence in sentences[-3:]] == ["line 3", "line 3", "line 4"]


def test_a_sentence_never_crosses_documents():
    lines = [Line("one", "row 1", 0, "Frost causes the"), Line("two", "row 2", 0, "failure of crops.")]
    assert [(s.document, s.start) for s in SPLITTER.split("rows", lines)] == [("one", 0), ("two", 0)]


def test_a_line_of_100_megabytes_is_never_held(tmp_path):
    (tmp_path / "line.gz").write_bytes(gzip.compress(b"and so it goes on " * 60_000) * 100)
    tracemalloc.start()
    sentences = list(islice(SPLITTER.split("line", read_lines(*find_sources([tmp_path / "line.gz"]))), 2_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(sentences) == 2_000
    assert peak < 70_000_000


@pytest.mark.parametrize("unit", ["x", ".", " ", "a. ", ".)", ".[1]", "the\n"])
def test_repetitive_text_takes_little_time(unit):
    started = time.process_time()
    assert all(len(sentence.text) <= MAX_SENTENCE for sentence in split("So " + unit * 30_000))
    assert time.process_time() - started < 5


def test_only_english_passes():
    language = LanguageFilter(builtin_rules())
    foreign = ["Der Kaffee ist ein Getränk, das aus Samen gemacht wird.", "Le café est une boisson très appréciée."]
    foreign.append(unicodedata.normalize("NFD", foreign[-1]))
    assert [language.is_english(sentence) for sentence in (*PROSE, *foreign, PROSE[0])] == [
        *[True] * len(PROSE),
        *[False] * len(foreign),
        True,
    ]


def test_a_short_technical_sentence_amid_english_is_kept():
    language = LanguageFilter(builtin_rules())
    english = ["The cells of a plant have a wall.", "Dinosaur skeletons?", "Tokyo has bullet trains."]
    assert all(map(language.is_english, english))
    assert not language.is_english("Kupfer und Eisen sind Metalle.")
