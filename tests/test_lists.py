"""Bulleted and numbered lists, read with the sentence that leads into them."""

import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx.rulebook import builtin_rules
from kgx.statements.lists import in_prose
from kgx.text.documents import read_lines
from kgx.text.lists import MAX_PASSAGE
from kgx.text.reading import CorpusReader
from kgx.text.sources import Source, find_sources

FASTENERS = {f"{kind} is_a fastener" for kind in ("bolt", "wood screw", "rivet")}


def edges(statements):
    return {f"{s.subject.label} {s.relation} {s.object.label}" for s in statements}


def passages(text):
    return [s for s in CorpusReader([Source("text", text=text)], builtin_rules()) if in_prose(s)]


@pytest.mark.parametrize(
    "text",
    [
        "Common fasteners include:\n- bolts\n- wood screws\n- rivets",
        "Yes. Common fasteners include:\r\n\r\n  • Bolts\r\n\r\n  • Wood Screws\r\n\r\n  • Rivets\r\n\r\nThe end.",
        "There are three types of fastener:\n(a) bolts;\n(b) wood screws; and\n(c) rivets.\n",
        "Types of fastener\n9. Bolts: for steel. Add\n   a nut.\n10. Wood screws (for timber)\n11. Rivets - for sheet",
        "Fasteners include:\n\to\tBolts\n\to\tWood screws\n\to\tRivets",
        "Fasteners include:\n•bolts\n•wood screws\n•rivets",
        "Fasteners include:\n2.1 Bolts\n2.2 Wood screws\n2.3 Rivets",
        "Fasteners include:\na. bolts\nb. wood screws\nc. rivets",
        "Fasteners include:\nA) bolts\nB) wood screws\nC) rivets",
        "Use the following fasteners.\n* a bolt\n* 4 wood screws\n* rivets, which cannot be undone\n",
    ],
)
def test_each_item_is_a_kind_with_true_offsets(extractor, text):
    statements = [s for s in extractor.statements(text=text) if s.object.label == "fastener"]
    assert edges(statements) == FASTENERS
    for statement in statements:
        sentence = statement.sentence
        assert text.startswith(sentence.text, sentence.start)
        for mention in statement.subject, statement.object:
            assert text[mention.start : mention.end] == mention.text
            assert sentence.start <= mention.start < mention.end <= sentence.start + len(sentence.text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The shutdown procedure includes:\n1. Close the valve.\n2. Drain the tank.", set()),
        ("Heat stroke includes:\n- confusion\n- nausea", set()),
        ("Hazardous waste does not include:\n- cardboard\n- glass", set()),
        ("Contacts\n- Fire brigade\n- Site manager", set()),
        ("- Metals:\n- Copper\n- Zinc", set()),
        ("Dust can cause:\n- silicosis\n- asthma", {"dust causes silicosis", "dust causes asthma"}),
        (
            "The kit contains:\n- bandages\n- a thermometer",
            {"bandage component_of kit", "thermometer component_of kit"},
        ),
        ("We buy from these countries:\n- Wales\n- Kenya", {"Wales is_a country", "Kenya is_a country"}),
        (
            "Metals include:\n- tin\n- zinc\n\nWe also sell these.\n- nylon\n- felt",
            {"tin is_a metal", "zinc is_a metal"},
        ),
    ],
)
def test_the_lead_in_says_what_the_items_are(extractor, text, wanted):
    assert edges(extractor.statements(text=text)) == wanted


def word_file():
    document, stream = docx.Document(), io.BytesIO()
    document.add_paragraph("Common fasteners include:")
    for item in "Bolts", "Wood screws", "Rivets":
        document.add_paragraph(item, "List Bullet")
    document.add_paragraph("Glue")
    document.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.docx"])
def test_lists_of_laid_out_documents(extractor, tmp_path, name):
    contents = {
        "a.md": b"Common fasteners include:\n\n1. **Bolts**\n\n   Use a nut.\n2. Wood screws\n3. Rivets\n\nGlue\n",
        "a.html": b"<p>Common fasteners include:<ul><li><p>Bolts<li><a href=/>Wood screws</a><li>Rivets</ul><p>Glue",
        "a.docx": word_file(),
    }
    (tmp_path / name).write_bytes(contents[name])
    statements = list(extractor.statements(tmp_path / name))
    assert edges(statements) == FASTENERS
    text = "".join(line.text for line in read_lines(*find_sources([tmp_path / name])))
    assert all(text[s.subject.start : s.subject.end] == s.subject.text for s in statements)


def test_a_nested_list_belongs_to_its_item():
    text = "Our materials:\n- Metals:\n  - copper\n  - zinc\n- Plastics:\n  - nylon\n  - polythene\n"
    assert {" ".join(in_prose(passage).text.split()) for passage in passages(text)} == {
        "Our materials: Metals and Plastics.",
        "Metals: copper and zinc.",
        "Plastics: nylon and polythene.",
    }


def test_a_long_list_is_cut_between_items():
    [passage] = passages("The parts are the following:\n" + "- a spare washer\n" * 5000)
    assert len(passage.text) <= MAX_PASSAGE and passage.text.endswith("washer")


@given(st.lists(st.sampled_from(["The types of it:", "- ", "  - ", "1. ", "tin", "It is. ", ":", "\n", "\r\n", "(x"])))
def test_a_passage_is_what_the_source_has(parts):
    text = "".join(parts)
    for passage in passages(text):
        prose = in_prose(passage)
        assert text.startswith(passage.text, passage.start)
        assert len(prose.origins) == len(prose.text) and list(prose.origins) == sorted(prose.origins)
