// Sentences, and the cards of a node's edges.

const EDGES_AT_ONCE = 30;

const linkTo = (node, style = "") =>
  html("button", { class: `link ${style}`, onclick: () => actions.follow(node) }, labelOf(node));

/** A quote is a sentence's number and the spans of its subject and object, which count code points as Python does. */
function drawQuote([number, subject, object]) {
  const [text, place] = data.sentences[number];
  const letters = Array.from(text);
  const spans = [
    [subject, "subject"],
    [object, "object"],
  ]
    .filter(([span]) => span)
    .sort(([a], [b]) => a[0] - b[0]);
  const parts = [];
  let done = 0;
  for (const [[start, end], role] of spans) {
    const from = Math.max(start, done);
    if (from >= end) continue;
    parts.push(letters.slice(done, from).join(""), html("mark", { class: role }, letters.slice(from, end).join("")));
    done = end;
  }
  return html("blockquote", {}, html("p", {}, parts, letters.slice(done).join("")), html("cite", {}, place));
}

/** A node's own sentence comes without a span, so its label is looked for, with any ending. */
function drawOwnQuote(node) {
  const [number] = node.quote;
  const [text] = data.sentences[number];
  const stems = (label) =>
    label.match(/[\p{L}\p{N}]+/gu)?.map((word) => word.replace(/(?<=...)(y|us|um|is|on|fe?|a)$/, ""));
  const patterns = [node.label, ...node.labels]
    .map(stems)
    .filter(Boolean)
    .map((words) => words.join("\\p{L}{0,3}[^\\p{L}]*"));
  const found = text.match(new RegExp(`(?<!\\p{L})(${patterns.join("|")})\\p{L}{0,3}(?!\\p{L})`, "iu"));
  if (!found) return drawQuote([number]);
  const start = Array.from(text.slice(0, found.index)).length;
  return drawQuote([number, [start, start + Array.from(found[0]).length]]);
}

function verdictButtons(item) {
  const button = (decision, label, key) => {
    const isChosen = statusOf(item) === decision;
    const onclick = () => (isChosen ? actions.clear(item) : actions[decision](item));
    const attributes = { id: `${decision}-${item.key}`, class: decision, "aria-pressed": String(isChosen), onclick };
    return html("button", attributes, label, item === view.target && html("kbd", {}, key));
  };
  return [button("accept", "Accept", "A"), button("reject", "Reject", "R")];
}

function drawObstacles(item) {
  const effect = isEdge(item) ? "so this edge will be left out" : "so this term cannot go there";
  return obstaclesTo(item).map((node) =>
    html(
      "p",
      { class: "note" },
      html(
        "span",
        {},
        linkTo(node),
        ` is ${statusOf(node) === "reject" ? "rejected" : "not accepted yet"}, ${effect}.`,
      ),
      html("button", { onclick: () => actions.accept(node) }, "Accept it"),
    ),
  );
}

function drawEdge(edge) {
  const facts = [
    edge.count > 0 && `stated ${edge.count === 1 ? "once" : counted(edge.count, "time")}`,
    ...(edge.notes ?? []),
  ];
  const claim = [
    linkTo(edge.subject, "subject"),
    " ",
    html("i", {}, relationName(edge.relation)),
    " ",
    linkTo(edge.object, "object"),
  ];
  return html(
    "article",
    { class: `edge is-${statusOf(edge)}`, "aria-current": edge === view.edge && "true" },
    html("header", {}, html("h3", {}, claim), edge.confidence != null && meter(edge.confidence)),
    (edge.quotes ?? []).map(drawQuote),
    drawObstacles(edge),
    html("footer", {}, html("small", {}, facts.filter(Boolean).join(" · ")), verdictButtons(edge)),
  );
}

function drawEdges(node) {
  const all = edgesOf(node);
  let shown = all.slice(0, view.edgeLimit);
  // An edge from the list comes first, so that its buttons stay in one place from row to row.
  if (view.isOnListedEdge || (view.edge && !shown.includes(view.edge))) shown = [...new Set([view.edge, ...shown])];
  const isFiltered = filters.relation || filters.confidence;
  return [
    html("h2", {}, "Edges ", html("span", {}, numbers.format(all.length)), all.length > 0 && html("kbd", {}, "E")),
    shown.map(drawEdge),
    !shown.length &&
      html("p", { class: "quiet" }, isFiltered ? "None that pass the filters." : "The text states none."),
    all.length > view.edgeLimit && html("button", { onclick: () => actions.showMoreEdges() }, "Show more"),
  ];
}
