"""The review page in a real browser. Every test also fails on a script error or a request for anything else."""

import shutil
from dataclasses import replace

import pytest
import rdflib
from rdflib import SKOS, Literal
from review_sample import FORMULA, MARKUP, ORCHARD, sample_graph, write_graph, write_sample

from kgx.decisions import EdgeDecision, Reference, TermDecision, Verdict, read_decisions
from kgx.graph import Edge, KnowledgeGraph, Node
from kgx.rdf.extraction import read_extraction
from kgx.review.agenda import make_agenda
from kgx.review.page import write_page
from kgx.thesaurus.view import read_thesaurus

sync_api = pytest.importorskip("playwright.sync_api", reason="the page tests need the playwright package")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page tests need Chromium on PATH")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
T = rdflib.Namespace(ORCHARD)


def save_page(agenda, path):
    with path.open("wb") as stream:
        write_page(agenda, stream)
    return path


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    write_sample(folder)
    extraction = read_extraction(folder / "graph.ttl")
    save_page(make_agenda(extraction, read_thesaurus(folder / "thesaurus.ttl")), folder / "review.html")
    save_page(make_agenda(extraction), folder / "plain.html")
    return folder


@pytest.fixture(scope="module")
def tab():
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        browser.close()


@pytest.fixture
def page(tab, sample):
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto((sample / "review.html").as_uri())
    yield tab
    tab.evaluate("localStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, key, text):
    press(page, key)
    page.keyboard.insert_text(text)
    press(page, "Enter")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def go_to(page, label):
    page.locator(".row").filter(has=page.get_by_text(label, exact=True)).first.click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def download(page, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download decisions").click()
    started.value.save_as(folder / started.value.suggested_filename)
    return read_decisions(folder / "decisions.csv")


def test_it_opens_on_the_best_new_term_with_its_evidence(page):
    assert texts(page, ".row b")[:3] == ["apple scab", "leaf drop", "pruning saw"]
    assert texts(page, "h1, .labels li") == ["apple scab", "black spot"]
    assert texts(page, ".about blockquote > *") == ["Apple scab is a fungal disease.", "orchard.txt, line 3"]
    assert texts(page, ".about mark") == ["Apple scab"]
    assert texts(page, ".option b")[0] == "fungal diseases"
    assert texts(page, ".edge .confidence") == ["97%", "90%"]
    assert texts(page, ".edge mark.subject") == ["Apple scab", "apple scab"]
    assert texts(page, ".edge mark.object") == ["fungal disease", "Leaf drop"]
    assert {"apple scab", "fungal diseases", "leaf drop"} <= set(texts(page, ".box title"))


def test_a_frequent_match_on_an_alternative_label_comes_first_and_is_marked(page):
    open_tab(page, "Matches")
    assert texts(page, ".row b")[0] == "lemon"
    assert texts(page, ".row .tag.term") == ["possible new concept"]


def test_decisions_made_by_keyboard_survive_a_reload_and_are_merged(page, sample, tmp_path, run_kgx):
    press(page, "e", "j", "a", "Escape", "a")  # the edge "apple scab causes leaf drop", then apple scab
    answer(page, "p", "plant dis")
    answer(page, "n", "leaf fall")
    press(page, "j", "r")  # pruning saw
    answer(page, "s", "frost")
    press(page, "t")
    answer(page, "p", "citrus")  # lemon is no mere label of citrus fruit
    page.reload()
    assert page.text_content("#progress-text") == "6 of 13 decided"
    assert texts(page, "h1") == ["crème fraîche"]
    download(page, tmp_path)

    write_graph(sample_graph("pear rust"), tmp_path / "larger.ttl")
    run_kgx("merge", sample / "thesaurus.ttl", "larger.ttl", "--decisions", "decisions.csv", "-o", "merged.ttl")
    run_kgx("check", "merged.ttl")
    before, after = rdflib.Graph().parse(sample / "thesaurus.ttl"), rdflib.Graph().parse(tmp_path / "merged.ttl")
    added = {str(label).rstrip("s"): iri for iri, label in (after - before).subject_objects(SKOS.prefLabel)}
    parents = {label: list(after.objects(iri, SKOS.broader)) for label, iri in added.items()}
    assert parents == {"apple scab": [T.fungal], "leaf fall": [T.diseases], "lemon": [T.citrus]}
    assert Literal("hoarfrost", "en") in after.objects(T.frost, SKOS.altLabel)
    causes = rdflib.URIRef("urn:kgx:vocabulary#causes")
    assert list(after.subject_objects(causes)) == [(added["apple scab"], added["leaf fall"])]


def test_every_decision_can_be_made_by_mouse(page, tmp_path):
    def click(name, within=".decide"):
        page.locator(within).get_by_role("button", name=name).first.click()

    click("Accept")
    click("Reject", ".edge:has-text('causes')")
    go_to(page, "pruning saw")
    click("Other parent")
    page.fill("#prompt-input", "TOOLS")
    page.click(".choice")
    click("Rename")
    page.fill("#prompt-input", 'saw; "curved", small')
    click("OK", "#prompt")
    go_to(page, "crème fraîche")
    click("Synonym")
    page.fill("#prompt-input", "scab")
    page.click(".choice")
    open_tab(page, "Matches")
    click("Reject")
    go_to(page, "frost")
    page.click(".option")
    assert download(page, tmp_path) == [
        TermDecision("apple scab", Verdict.ADD, Reference("fungal diseases", f"{ORCHARD}fungal")),
        TermDecision("crème fraîche", Verdict.SYNONYM, Reference("apple scab")),
        TermDecision("frost", Verdict.MATCH, Reference("frost", f"{ORCHARD}frost")),
        TermDecision("lemon", Verdict.REJECT),
        TermDecision("pruning saw", Verdict.ADD, Reference("garden tools", f"{ORCHARD}tools"), 'saw; "curved", small'),
        EdgeDecision("apple scab", "causes", "leaf drop", accepted=False),
    ]


def test_markup_and_formulas_stay_text(page, tmp_path):
    assert "<b>follows</b>" in page.text_content(".links")
    go_to(page, MARKUP)
    assert texts(page, "h1") == [MARKUP]
    press(page, "r", "r")
    assert [decision.term for decision in download(page, tmp_path)] == [MARKUP, FORMULA]
    assert f",'{FORMULA}," in (tmp_path / "decisions.csv").read_text("utf-8-sig")
    assert page.locator("script").count() == 2


def test_search_and_filters(page):
    answer(page, "/", "CREME")
    assert texts(page, ".row b") == ["crème fraîche"]
    answer(page, "/", "black")
    assert texts(page, ".row b") == ["apple scab"]
    page.fill("#search", "")
    page.select_option("#relation", "causes")
    assert texts(page, ".row b") == ["apple scab", "leaf drop"]
    assert texts(page, ".edge h3") == ["apple scab causes leaf drop"]
    open_tab(page, "Edges")
    assert texts(page, ".row b") == ["apple scab", "frost"]
    page.fill("#confidence", "60")
    assert texts(page, ".row b") == ["apple scab"]


def test_working_through_the_undecided_skips_none_and_undo_goes_back(page):
    page.select_option("#status", "undecided")
    press(page, "a", "r")
    assert texts(page, "h1") == ["pruning saw"]
    press(page, "u")
    assert texts(page, "h1") == ["leaf drop"]
    assert page.text_content("#progress-text") == "1 of 13 decided"
    press(page, "1", "j")  # a decision that does not move on by itself
    assert texts(page, "h1") == ["pruning saw"]


def test_accept_all_takes_only_the_undecided_rows_shown_and_undoes_as_one(page, tmp_path):
    open_tab(page, "Edges")
    press(page, "r")
    page.fill("#confidence", "60")
    page.click("#accept-shown")
    assert [(d.relation, d.accepted) for d in download(page, tmp_path)] == [("broader", False), ("causes", True)]
    assert texts(page, ".mark.waiting") == ["!"]  # its terms are not accepted
    page.click("#undo")
    assert page.text_content("#progress-text") == "1 of 13 decided"


def test_accept_all_leaves_a_doubtful_match_to_the_editor(page, sample, tmp_path):
    extraction = read_extraction(sample / "graph.ttl")
    nodes = extraction.graph.nodes
    nodes["frost"] = replace(nodes["frost"], note="It may have two meanings.")
    agenda = make_agenda(extraction, read_thesaurus(sample / "thesaurus.ttl"))
    page.goto(save_page(agenda, tmp_path / "review.html").as_uri())
    open_tab(page, "Matches")
    page.click("#accept-shown")
    assert texts(page, ".row.is-undecided :is(b, .tag)") == ["frost", "doubtful"]
    go_to(page, "frost")
    assert "It may have two meanings." in page.text_content(".note")


def test_the_tree_is_searched_folded_and_follows_decisions(page):
    open_tab(page, "Tree")
    assert page.text_content(".row[aria-selected=true] .name") == "apple scab"
    answer(page, "/", "scab")
    assert texts(page, ".row .name") == ["plant diseases", "fungal diseases", "apple scab"]
    answer(page, "p", "weather")
    assert texts(page, ".row .name") == ["weather", "apple scab"]
    press(page, "ArrowLeft", "ArrowLeft")
    assert texts(page, ".row .name") == ["weather"]
    page.click(".branch")
    assert texts(page, ".row .name") == ["weather", "apple scab"]


def test_a_term_cannot_go_under_its_own_child(page, sample):
    page.goto((sample / "plain.html").as_uri())
    go_to(page, "fungal disease")
    press(page, "p")
    page.fill("#prompt-input", "a")
    assert "leaf drop" in texts(page, ".choice b")
    assert not {"apple scab", "fungal disease"} & set(texts(page, ".choice b"))


def test_a_neighbour_is_a_link_and_back_returns(page):
    page.click(".box:has-text('leaf drop')")
    assert texts(page, "h1") == ["leaf drop"]
    page.go_back()
    sync_api.expect(page.locator("h1")).to_have_text("apple scab")


def test_decisions_outlive_a_page_that_is_written_again(page, sample, tmp_path):
    path = shutil.copy(sample / "plain.html", tmp_path / "review.html")
    page.goto(path.as_uri())
    press(page, "r")
    larger = read_extraction(write_graph(sample_graph("pear rust"), tmp_path / "larger.ttl"))
    earlier = [TermDecision("leaf drop", Verdict.ADD, label="leaf fall"), TermDecision("quince", Verdict.REJECT)]
    save_page(make_agenda(larger, decisions=earlier), path)
    page.reload()
    page.get_by_role("button", name="Use them").click()
    assert download(page, tmp_path) == [TermDecision("apple scab", Verdict.REJECT), *earlier]


def test_it_says_when_the_browser_cannot_store_decisions(page, tmp_path):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    press(page, "r")
    assert page.is_visible("#unsaved")
    assert download(page, tmp_path) == [TermDecision("apple scab", Verdict.REJECT)]
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()


@pytest.mark.parametrize("width", [820, 1024, 1280, 1920])
def test_nothing_overflows_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    spills = "e => e.scrollWidth > e.clientWidth"
    found = [name for name in ("html", "main", "aside", "#list") if page.eval_on_selector(name, spills)]
    page.set_viewport_size({"width": 1280, "height": 720})
    assert not found


def test_20000_concepts_in_a_deep_and_wide_tree_draw_only_what_is_in_sight(page, sample, tmp_path):
    keys = [f"term {number:05}" for number in range(20_000)]
    edges = [Edge(key, "broader", keys[min(number, 10_000)], 0.9, "model") for number, key in enumerate(keys[1:])]
    graph = KnowledgeGraph("Large", {key: Node(key, key, is_concept=True) for key in keys}, edges)
    agenda = make_agenda(replace(read_extraction(sample / "graph.ttl"), graph=graph))
    page.goto(save_page(agenda, tmp_path / "large.html").as_uri())
    press(page, "End", "a", "t", "t")
    assert page.text_content(".row[aria-selected=true] .name")
    answer(page, "/", "term 10000")
    assert texts(page, "h1") == ["term 10000"]
    assert page.locator("body *").count() < 1500
    page.fill("#search", "")
    open_tab(page, "Terms")
    page.click("#accept-shown")
    page.reload()
    assert page.text_content("#progress-text") == "20,000 of 39,999 decided"
