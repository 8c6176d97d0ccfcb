// Keys, listeners and the first drawing.

const leftBehind = store.leftBehind();
const onTerm = (action) => () => view.node?.key && actions[action](view.node);
const PAGE_STEP = 10;

const KEYS = {
  arrowdown: () => actions.move(1),
  j: () => actions.move(1),
  arrowup: () => actions.move(-1),
  k: () => actions.move(-1),
  pagedown: () => actions.move(PAGE_STEP),
  pageup: () => actions.move(-PAGE_STEP),
  home: () => actions.move(-Infinity),
  end: () => actions.move(Infinity),
  arrowright: () => actions.unfold(true),
  arrowleft: () => actions.unfold(false),
  a: () => actions.decideAndAdvance("accept"),
  r: () => actions.decideAndAdvance("reject"),
  x: () => view.target && actions.clear(view.target),
  p: onTerm("chooseParent"),
  s: onTerm("makeSynonym"),
  n: onTerm("rename"),
  u: actions.undo,
  e: actions.toggleEdges,
  escape: () => view.isAmongEdges && actions.toggleEdges(),
  t: () => actions.openTab(TABS[(TABS.indexOf(sidebar.tab) + 1) % TABS.length]),
  d: actions.download,
  "/": () => byId("search").select(),
  "?": actions.help,
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (document.querySelector("dialog[open]") || event.altKey || event.isComposing) return null;
  if (event.target === byId("search")) return ["enter", "arrowdown"].includes(key) && (() => byId("list").focus());
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && actions.undo;
  // A menu or slider keeps its arrow keys.
  if (event.target.matches("select, input") && key.length > 1) return null;
  const option = /^[1-9]$/.test(key) && view.node && optionsOf(view.node)[key - 1];
  return option ? () => actions.choose(view.node, option) : KEYS[key];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("popstate", ({ state }) => nodes[state] && actions.reveal(nodes[state]));
addEventListener("resize", () => sidebar.draw());
addEventListener("beforeunload", (event) => store.isUnsaved && event.preventDefault());
// The same page in another tab.
addEventListener("storage", ({ key }) => {
  if (key !== STORAGE_KEY) return;
  store.reload();
  view.refresh();
});
byId("list").addEventListener("scroll", () => sidebar.draw());
document.querySelector(".filters").addEventListener("input", actions.filter);
for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", () => actions[button.dataset.action]());
}

for (const tab of TABS) {
  const count = tab.items && html("small", {}, numbers.format(tab.items.length));
  byId("tabs").append(html("button", { role: "tab", onclick: () => actions.openTab(tab) }, tab.name, " ", count));
}
for (const relation of [...new Set(edges.map((edge) => edge.relation))].sort()) {
  byId("relation").append(html("option", { value: relation }, relationName(relation)));
}
byId("files").textContent = data.thesaurus ? `${data.graph} → ${data.thesaurus}` : data.graph;
document.title = `${data.graph} · kgx review`;
byId("earlier").hidden = !leftBehind.length;
byId("earlier-text").textContent = `An earlier page at this path left ${counted(leftBehind.length, "decision")}.`;
filters.read();
view.refresh();
actions.openTab(sidebar.tab);
