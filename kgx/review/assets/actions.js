// Everything that a click or a key can do.

const nameOf = (item) =>
  `“${isEdge(item) ? `${labelOf(item.subject)} ${relationName(item.relation)} ${labelOf(item.object)}` : labelOf(item)}”`;

function record(changes, about) {
  store.change(changes, about);
  view.refresh();
}

/** Accepts an item with these changes, keeping the editor's earlier ones. */
function amend(item, changes = {}) {
  const row = statusOf(item) === "accept" ? rowOf(item) : proposedRow(item);
  record([[item.key, { ...row, ...changes }]], item);
}

const rejectingRow = (item) => ({ ...proposedRow(item), decision: "reject" });

function recordShown(items, toRow, verb) {
  record(items.map((item) => [item.key, toRow(item)]));
  const left = sidebar.undecided().length;
  const rest = left ? ` The other ${numbers.format(left)} are doubtful, so decide them one by one.` : "";
  toast(`${verb} ${counted(items.length, "row")}.${rest} U undoes it.`);
}

const actions = {
  accept: (item) => amend(item),
  reject: (item) => record([[item.key, rejectingRow(item)]], item),
  clear: (item) => record([[item.key, undefined]], item),

  choose(node, { is, node: target }) {
    if (is !== "same" && branchOf(node).has(homeOf(target)))
      return toast(`${nameOf(target)} is under this term already.`);
    const cell = referenceTo(target);
    const isProposed = node.kind !== "match" && cell === proposedRow(node).target;
    const changes = {
      same: { target: cell, rename_to: "" },
      child: isProposed ? { target: cell } : { new_parent: cell },
      synonym: { synonym_of: cell },
    };
    amend(node, { kind: proposedRow(node).kind, new_parent: "", synonym_of: "", ...changes[is] });
  },

  chooseParent: (node) =>
    askForConcept(node, `Put ${nameOf(node)} under`, (target) => actions.choose(node, { is: "child", node: target })),

  makeSynonym: (node) =>
    askForConcept(node, `Make ${nameOf(node)} a synonym of`, (target) =>
      actions.choose(node, { is: "synonym", node: target }),
    ),

  rename(node) {
    if (placeOf(node).is === "same")
      return toast("A matched concept keeps its label. Choose a parent to add a new one.");
    askForLabel(node, (label) => amend(node, { rename_to: label === node.label ? "" : label }));
  },

  /** What is doubtful stays undecided, unless the editor has set their own least confidence. */
  acceptShown() {
    const needsChoice = (item) =>
      item.isDoubtful && !(filters.confidence && confidenceInPlace(item) >= filters.confidence);
    recordShown(
      sidebar.undecided().filter((item) => !needsChoice(item)),
      proposedRow,
      "Accepted",
    );
  },

  rejectShown: () => recordShown(sidebar.undecided(), rejectingRow, "Rejected"),

  /** Decides by keyboard and moves on. A filter may have taken the row away, which moves on by itself. */
  decideAndAdvance(decision) {
    const item = view.target;
    if (!item) return;
    const wasListed = item === sidebar.item;
    actions[decision](item);
    const needs = obstaclesTo(item).map(nameOf).join(" and ");
    const verb = decision === "accept" ? "Accepted" : "Rejected";
    toast(`${verb} ${nameOf(item)}. ${needs ? `It needs ${needs} accepted too.` : "U undoes it."}`);
    if (view.isAmongEdges) actions.move(1);
    else if (wasListed) actions.moveTo(sidebar.cursor + (sidebar.item === item));
  },

  undo() {
    const step = store.undo();
    view.refresh();
    if (!step?.about) return;
    if (view.isAmongEdges && edgesOf(view.node).includes(step.about)) {
      view.edge = step.about;
      view.draw();
    } else actions.reveal(step.about);
    toast(`Undid the decision on ${nameOf(step.about)}.`);
  },

  move(steps) {
    // The row on show may have left the list, and the next one is under the cursor already.
    if (steps === 1 && view.hasLeftList && !view.isAmongEdges) return actions.moveTo(sidebar.cursor);
    if (!view.isAmongEdges) return actions.moveTo(sidebar.cursor + steps);
    const all = edgesOf(view.node);
    const index = Math.max(0, Math.min(all.length - 1, all.indexOf(view.edge) + steps));
    view.edge = all[index];
    view.edgeLimit = Math.max(view.edgeLimit, Math.min(index + 2, view.edgeLimit + EDGES_AT_ONCE));
    view.draw();
    view.scrollToEdge();
  },

  moveTo(index) {
    sidebar.cursor = Math.max(0, Math.min(sidebar.rows.length - 1, index));
    view.show(sidebar.item);
  },

  reveal(item) {
    if (sidebar.tab === TREE_TAB && !isEdge(item)) tree.reveal(item);
    sidebar.update(item);
    view.show(item);
  },

  /** Goes to a neighbour, so that the browser's Back button returns. */
  follow(node) {
    history.replaceState(view.node?.index, "");
    history.pushState(node.index, "");
    actions.reveal(node);
  },

  toggleEdges() {
    view.edge = view.edge || !view.node ? null : edgesOf(view.node)[0];
    view.isAmongEdges = Boolean(view.edge);
    view.draw();
    view.scrollToEdge();
  },

  showMoreEdges() {
    view.edgeLimit += EDGES_AT_ONCE;
    view.draw();
  },

  /** The tree opens at the node on show; a list opens at its first undecided row. */
  openTab(tab) {
    sidebar.tab = tab;
    sidebar.cursor = 0;
    const node = tab === TREE_TAB && view.node && homeOf(view.node);
    if (node) tree.reveal(node);
    sidebar.update(node || tab.items?.find((item) => !rowOf(item)) || null);
    view.show(sidebar.item);
  },

  setOpen(item, isOpen) {
    tree.setOpen(item, isOpen);
    sidebar.update();
    sidebar.draw();
  },

  /** Opens or closes the branch at the cursor; if it is so already, goes down into it or up to its parent. */
  unfold(isOpen) {
    const row = sidebar.rows[sidebar.cursor];
    if (row?.isBranch && row.isOpen !== isOpen) actions.setOpen(row.item, isOpen);
    else if (row?.isBranch && isOpen) actions.moveTo(sidebar.cursor + 1);
    else if (row?.above && !isOpen) actions.moveTo(sidebar.rows.findIndex(({ item }) => item === row.above.item));
  },

  filter() {
    filters.read();
    tree.closedInSearch.clear();
    sidebar.cursor = 0;
    if (sidebar.tab === TREE_TAB && view.node) tree.reveal(view.node);
    sidebar.update();
    const isHit = ({ item }) =>
      [item, ...hierarchy.mentionsOf(item)].some((one) => one.kind !== "group" && filters.lists(one));
    const kept = sidebar.rows.findIndex((row) => row.item === (view.edge ?? view.node) && isHit(row));
    actions.moveTo(kept >= 0 ? kept : sidebar.rows.findIndex(isHit));
  },

  download() {
    const href = URL.createObjectURL(new Blob([store.toCsv()], { type: "text/csv" }));
    html("a", { href, download: "decisions.csv" }).click();
    toast(`Downloading ${counted(store.rows.size, "decision")} for kgx merge --decisions.`);
  },

  takeOver() {
    record(leftBehind.filter(([key]) => !store.rows.has(key)));
    byId("earlier").hidden = true;
  },

  startAfresh() {
    store.apply([]);
    byId("earlier").hidden = true;
  },

  help: () => byId("help").showModal(),
  close: () => document.querySelector("dialog[open]").close(),
};
