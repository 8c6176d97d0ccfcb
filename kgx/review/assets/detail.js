// The chosen node: its labels, its sentence, where it goes, its neighbours and its edges.

const KIND_NAMES = {
  term: data.thesaurus ? "New term" : "Term",
  match: "Match",
  entity: "Name or everyday noun",
  concept: "In the thesaurus",
};

function pathOf(node) {
  const ancestors = ancestorsOf(node);
  return [...(ancestors.length > 3 ? ["…"] : []), ...ancestors.slice(0, 3).toReversed().map(labelOf)].join(" › ");
}

/** What the number keys choose from: the matches, then the parents, with the editor's own choice among them. */
function optionsOf(node) {
  if (node.kind === "concept") return [];
  const options = [
    ...node.matches.map((proposal) => ({ ...proposal, is: "same" })),
    ...node.parents.map((proposal) => ({ ...proposal, is: "child" })),
  ];
  const { is, target } = placeOf(node);
  let current = options.find((option) => option.is === is && option.node === target);
  if (target && !current) options.push((current = { node: target, is }));
  if (current && statusOf(node) !== "reject") current.isCurrent = true;
  return options;
}

function drawOption(node, option, index) {
  const home = homeOf(option.node);
  const context = [
    pathOf(home),
    option.is === "same" && home.labels.length && `also ${home.labels.slice(0, 4).join(", ")}`,
  ];
  const name = html(
    "b",
    {},
    labelOf(home),
    home.kind === "term" && data.thesaurus && html("span", { class: "tag term" }, "new"),
  );
  return html(
    "button",
    {
      id: `option-${index}`,
      class: "option",
      "aria-pressed": String(Boolean(option.isCurrent)),
      onclick: () => actions.choose(node, option),
    },
    html("kbd", {}, String(index + 1)),
    html(
      "span",
      { class: "lines" },
      name,
      context.filter(Boolean).map((line) => html("small", {}, line)),
    ),
    option.confidence != null && meter(option.confidence),
  );
}

function drawOptions(node) {
  const options = optionsOf(node);
  const group = (is, title) => {
    const buttons = options.map((option, index) => option.is === is && drawOption(node, option, index)).filter(Boolean);
    return (
      buttons.length > 0 && [html("h2", {}, title), html("div", { class: `options is-${statusOf(node)}` }, buttons)]
    );
  };
  return [
    group("same", node.matches.length > 1 ? "Which concept is it?" : "Matched concept"),
    group("child", node.kind === "match" ? "Or a new concept under" : "Proposed parents"),
    group("synonym", "Synonym of"),
  ];
}

function outcomeInWords(node) {
  const status = statusOf(node);
  const { is, target, cell } = placeOf(node);
  const name = target ? linkTo(homeOf(target)) : cell;
  if (status === "reject")
    return node.kind === "match"
      ? "Not this concept. Choose a parent to add it as a new one."
      : "Stays out of the thesaurus.";
  const start = status === "accept" ? "Accepted" : "Accept it";
  if (is === "same") return [`${start} as `, name, "."];
  if (is === "synonym") return [`${start} as an alternative label of `, name, "."];
  const caution = node.isDoubtful && !rowOf(node) && " That parent is only a guess.";
  if (name) return [`${start} as a new concept under `, name, ".", caution];
  return `${start} with no parent. Choose one, or the merge leaves it out unless it finds a confident one.`;
}

function drawActions(node) {
  const button = (action, label, key, disabled) =>
    html("button", { id: action, onclick: () => actions[action](node), disabled }, label, html("kbd", {}, key));
  return html(
    "div",
    { class: `decide is-${statusOf(node)}` },
    html("p", {}, outcomeInWords(node)),
    html(
      "div",
      { class: "buttons" },
      verdictButtons(node),
      button("chooseParent", "Other parent", "P"),
      button("makeSynonym", "Synonym of", "S"),
      button("rename", "Rename", "N", placeOf(node).is === "same"),
    ),
    drawObstacles(node),
  );
}

function drawHeading(node) {
  const facts =
    node.kind === "concept"
      ? pathOf(node)
      : `${counted(node.frequency, "mention")} in ${counted(node.documents, "document")}`;
  const labels = [...(labelOf(node) === node.label ? [] : [`was ${node.label}`]), ...node.labels];
  return [
    html(
      "p",
      { class: "facts" },
      html("span", { class: `tag ${node.kind}` }, KIND_NAMES[node.kind]),
      flagOf(node),
      facts,
    ),
    html("h1", {}, labelOf(node)),
    labels.length > 0 &&
      html(
        "ul",
        { class: "labels", "aria-label": "Other labels" },
        labels.map((label) => html("li", {}, label)),
      ),
    node.iri && html("p", { class: "iri" }, node.iri),
  ];
}

function drawMentions(concept) {
  const mentions = hierarchy.mentionsOf(concept);
  const drawMention = (term) => [
    html(
      "p",
      { class: "mention" },
      statusMark(term),
      linkTo(term),
      flagOf(term),
      html("small", {}, counted(term.frequency, "mention")),
    ),
    term.quote && drawOwnQuote(term),
  ];
  return [
    html("h2", {}, "In the text"),
    mentions.length ? mentions.map(drawMention) : html("p", { class: "quiet" }, "Not mentioned."),
  ];
}

function drawDetail(node) {
  if (!node) return [html("p", { class: "empty" }, "Choose a concept from the list.")];
  const about =
    node.kind === "concept"
      ? drawMentions(node)
      : [
          drawActions(node),
          node.note && html("p", { class: "note" }, node.note),
          node.quote && [html("h2", {}, node.isDefined ? "Defining sentence" : "In the text"), drawOwnQuote(node)],
          drawOptions(node),
        ];
  const drawing = drawNeighbours(node);
  const inOrder = (...parts) => (view.isOnListedEdge ? parts.toReversed() : parts);
  return inOrder(
    html("section", { class: "about" }, drawHeading(node), about),
    html("section", { class: "links" }, inOrder(drawing && [html("h2", {}, "Neighbours"), drawing], drawEdges(node))),
  );
}
