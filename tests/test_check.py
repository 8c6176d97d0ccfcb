import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx.check import RULES, check_file, check_thesaurus
from kgx.check.ancestry import Ancestry
from kgx.errors import InputError
from kgx.links import Links, reachable
from kgx.text.sources import Source
from kgx.thesaurus.view import read_thesaurus

BASE = "http://example.org/"
SOUND = f"""
@prefix : <{BASE}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:scheme a skos:ConceptScheme ; skos:hasTopConcept :drink .
:drink a skos:Concept ; skos:prefLabel "drink"@en ; skos:narrower :coffee, :tea .
:coffee a skos:Concept ; skos:prefLabel "coffee"@en ; skos:broader :drink ; skos:narrower :mocha ; skos:related :tea .
:tea a skos:Concept ; skos:prefLabel "tea"@en ; skos:broader :drink ; skos:related :coffee .
:mocha a skos:Concept ; skos:prefLabel "mocha"@en ; skos:broader :coffee .
"""

FAULTS = [
    ("S9", ":tea a skos:ConceptScheme .", "tea"),
    ("S9", ":mocha skos:inScheme :tea .", "tea"),
    ("S13", ':tea skos:altLabel "tea"@en .', "tea"),
    ("S13", ':tea skos:altLabel "cha"@en-GB ; skos:hiddenLabel "cha"@en-gb .', "tea"),
    ("S13", ':tea xl:altLabel [ xl:literalForm "tea"@en ] .', "tea"),
    ("S14", ':tea skos:prefLabel "Tea"@EN .', "tea"),
    ("S27", ":mocha skos:related :drink . :drink skos:related :mocha .", "mocha drink"),
    ("S27", ":tea skos:broadMatch :x . :x skos:relatedMatch :tea .", "tea x"),
    ("S27", ":tea skos:broaderTransitive :coffee .", "tea coffee"),
    ("S37", ":tea a skos:OrderedCollection .", "tea"),
    ("S37", ":scheme skos:member :tea .", "scheme"),
    ("S37", ":hot a skos:Collection ; skos:broader :drink . :drink skos:narrower :hot .", "hot"),
    ("S46", ":tea skos:exactMatch :x ; skos:broadMatch :x .", "tea x"),
    ("S46", ":x skos:exactMatch :tea . :tea skos:narrowMatch :x .", "tea x"),
    ("S46", ":tea skos:exactMatch :x ; skos:relatedMatch :y . :y skos:exactMatch :x .", "tea y"),
    ("cycle", ":coffee skos:broader :mocha . :mocha skos:narrower :coffee .", "coffee mocha"),
    ("cycle", ":tea skos:broader :tea ; skos:narrower :tea .", "tea"),
    ("orphan", ':cup a skos:Concept ; skos:prefLabel "cup"@en .', "cup"),
    ("redundant-link", ":mocha skos:broader :drink . :drink skos:narrower :mocha .", "mocha drink"),
    ("one-way-link", ":mocha skos:broader :tea .", "mocha tea"),
    ("one-way-link", ":tea skos:narrower :mocha .", "tea mocha"),
    ("one-way-link", ":tea skos:related :mocha .", "tea mocha"),
    ("top-with-parent", ":tea skos:topConceptOf :scheme .", "tea drink"),
    ("self-related", ":tea skos:related :tea .", "tea"),
    ("undefined-concept", ":tea skos:narrower :typo .", "typo"),
    ("missing-label", ':cup a skos:Concept ; skos:topConceptOf :scheme ; skos:prefLabel " "@en .', "cup"),
    ("untagged-label", ':tea skos:altLabel "cha" .', "tea"),
    ("shared-label", ':tea skos:prefLabel "chaud"@fr . :mocha skos:prefLabel "Chaud"@fr .', "mocha tea"),
    ("overlapping-label", ':mocha skos:altLabel "Coffee"@en .', "coffee mocha"),
]


def findings_of(turtle):
    return check_thesaurus(read_thesaurus(Source("thesaurus.ttl", text=turtle)))


@pytest.mark.parametrize(("rule", "extra", "names"), FAULTS)
def test_each_fault_gives_its_finding_and_no_other(rule, extra, names):
    found = [(finding.rule, finding.resources) for finding in findings_of(SOUND + extra)]
    assert found == [(rule, tuple(BASE + name for name in names.split()))]


def test_every_rule_is_tested_and_documented(examples):
    assert {rule for rule, _, _ in FAULTS} == set(RULES)
    manual = (examples.parent / "docs" / "check.md").read_text("utf-8")
    assert all(f"| `{name}` | {rule.severity} |" in manual for name, rule in RULES.items())


@pytest.mark.parametrize(
    "extra",
    [
        "",
        ':tea skos:prefLabel "tea"@en-GB, "thé"@fr ; skos:altLabel "Tea"@en, "tea"@de .',
        ':tea xl:prefLabel [ xl:literalForm "tea"@en ] .',
        ":mocha skos:broader :tea . :tea skos:narrower :mocha .",
        ":tea skos:topConceptOf :teas . :teas a skos:ConceptScheme .",
        ":drink skos:broader <http://example.com/food> .",
        ":mocha a :Descriptor ; skos:broader :drink . :drink a :Category ; skos:narrower :mocha .",
        ":tea skos:exactMatch :x ; skos:closeMatch :x ; skos:broadMatch :y .",
        ":hot a skos:Collection ; skos:member :tea, :coffee ; skos:inScheme :scheme .",
        ':old a skos:Concept ; skos:prefLabel "tea"@en ; owl:deprecated true .',
        ':tea skos:altLabel "CO"@en . :coffee skos:altLabel "Co"@en .',
    ],
)
def test_sound_skos_raises_no_alarm(extra):
    assert findings_of(SOUND + extra) == []


def test_a_habit_of_the_whole_file_is_one_finding():
    turtle = SOUND.replace("@en", "").replace("skos:narrower", ":has")
    found = [(finding.rule, finding.resources) for finding in findings_of(turtle)]
    assert found == [("one-way-link", ()), ("untagged-label", ())]


@given(st.randoms())
def test_the_order_of_the_file_changes_nothing(random):
    head, body = SOUND.splitlines()[:5], [*SOUND.splitlines()[5:], *(extra for _, extra, _ in FAULTS)]
    body = [*random.sample(body, 20), SOUND.splitlines()[-1]]
    assert findings_of("\n".join(head + body)) == findings_of("\n".join(head + body[::-1]))


@given(st.lists(st.tuples(st.sampled_from("abcdefghij"), st.sampled_from("abcdefghij")), max_size=18))
def test_ancestry_agrees_with_a_full_search(pairs):
    parents = Links(pairs)
    ancestry = Ancestry(parents)
    above = {node: reachable([node], parents) for node in "abcdefghij"}
    assert {node: {upper for upper in above if ancestry.is_above(upper, node)} for node in above} == above
    groups = {tuple(sorted(upper for upper in above[node] if node in above[upper])) for node in above}
    assert set(map(tuple, ancestry.cycles)) == groups - {()}


def test_deep_hierarchies_take_little_time():
    depth = 10_000
    ladder = "".join(
        f":a{n} skos:broader :a{n + 1} ; skos:related :b{n // 2} . :b{n} skos:broader :b{n + 1}, :drink .\n"
        for n in range(depth)
    )
    thesaurus = read_thesaurus(Source("deep.ttl", text=f"{SOUND}{ladder}:a0 skos:related :a{depth} ."))
    started = time.process_time()
    rules = [finding.rule for finding in check_thesaurus(thesaurus)]
    assert (rules.count("S27"), rules.count("redundant-link"), rules.count("cycle")) == (1, depth - 1, 0)
    assert time.process_time() - started < 10


def test_an_extraction_passes(extractor, examples, tmp_path):
    extractor.graph(examples / "coffee.txt").serialize(tmp_path / "coffee.ttl")
    assert [finding for finding in check_file(tmp_path / "coffee.ttl") if finding.severity == "error"] == []


def test_an_unknown_rule_is_named(tmp_path):
    (tmp_path / "sound.ttl").write_text(SOUND)
    with pytest.raises(InputError, match="no rule named orphans; the rules are S9, "):
        check_file(tmp_path / "sound.ttl", ignore=["orphans"])


def test_warnings_fail_only_when_asked(run_kgx):
    turtle = SOUND + "".join(f':cup{n} a skos:Concept ; skos:prefLabel "cup {n}"@en .' for n in range(12))
    result = run_kgx("check", "-", stdin=turtle)
    assert result.stdout.count("has no broader") == 10
    assert "and 2 more" in result.stdout
    assert "0 errors and 12 warnings in 16 concepts" in result.stderr
    assert run_kgx("check", "-", "--strict", "--all", stdin=turtle, status=1).stdout.count("has no broader") == 12
    assert run_kgx("check", "-", "--strict", "--ignore", "s9,Orphan", stdin=turtle).stdout == ""


def test_errors_fail_and_json_lists_them(run_kgx):
    report = json.loads(run_kgx("check", "-", "-f", "json", stdin=SOUND + FAULTS[2][1], status=1).stdout)
    assert (report["concepts"], report["errors"], report["warnings"], report["counts"]) == (4, 1, 0, {"S13": 1})
    message = '"tea" has "tea"@en as prefLabel and altLabel.'
    assert report["findings"] == [{"rule": "S13", "severity": "error", "resources": [BASE + "tea"], "message": message}]


def test_a_file_that_cannot_be_read_has_its_own_status(run_kgx):
    assert "line 11" in run_kgx("check", "-", stdin=SOUND + ":tea :tea .\n", status=2).stderr
