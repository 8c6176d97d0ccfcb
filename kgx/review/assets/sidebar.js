// The tabs and their list. Only the rows in sight exist as elements, so a list's length costs nothing.

const listOf = (items) => () => items.filter((item) => filters.lists(item)).map((item) => ({ item }));
const tabOf = (name, items, draw) => ({ name, items, rows: listOf(items), draw, rowHeight: 48 });
const TREE_TAB = { name: "Tree", rows: () => tree.rows(), draw: treeRow, rowHeight: 30 };
const TABS = [
  tabOf(data.thesaurus ? "New terms" : "Terms", ofKind("term"), termRow),
  data.thesaurus && tabOf("Matches", ofKind("match"), termRow),
  tabOf("Edges", edges, edgeRow),
  TREE_TAB,
].filter(Boolean);
const DEEPEST_INDENT = 10;

function statusMark(item) {
  const status = obstaclesTo(item).length ? "waiting" : statusOf(item);
  const marks = {
    undecided: ["", "Undecided"],
    accept: ["✓", "Accepted"],
    reject: ["×", "Rejected"],
    waiting: ["!", "Accepted, but it needs a term that is not"],
  };
  const [sign, title] = marks[status];
  return html("span", { class: `mark ${status}`, role: "img", title }, sign);
}

function flagOf(node) {
  if (node.isDoubtful && node.kind === "match") return html("span", { class: "tag warning" }, "doubtful");
  if (node.mayBeNew) return html("span", { class: "tag term" }, "possible new concept");
  return node.note && html("span", { class: "tag warning", title: node.note }, "check");
}

function twoLines(item, first, second, figure) {
  const lines = html(
    "span",
    { class: "lines" },
    html("b", { class: "clip" }, first),
    html("small", { class: "clip" }, second),
  );
  return [statusMark(item), lines, figure];
}

function termRow({ item }) {
  const frequency = html("small", { title: counted(item.frequency, "mention") }, `${numbers.format(item.frequency)}×`);
  const confidence = item.kind === "term" && !rowOf(item) && item.parents[0]?.confidence;
  const place = [flagOf(item), placeInWords(item), confidence > 0 && ` · ${percent(confidence)}`];
  return twoLines(item, labelOf(item), place, frequency);
}

function edgeRow({ item }) {
  const rest = [html("i", {}, relationName(item.relation)), " ", labelOf(item.object)];
  return twoLines(
    item,
    labelOf(item.subject),
    rest,
    item.confidence != null && html("small", {}, percent(item.confidence)),
  );
}

function treeRow({ item, depth, isBranch, isOpen, newTerms }) {
  const onclick = () => isBranch && actions.setOpen(item, !isOpen);
  const twisty = html("span", { class: isBranch ? "twisty branch" : "twisty", onclick });
  twisty.style.marginLeft = `${Math.min(depth, DEEPEST_INDENT) * 14}px`;
  const isPlain = item.kind === "term" && !data.thesaurus;
  const style = hierarchy.mentionsOf(item).length ? "found" : item.kind;
  return [
    twisty,
    html("span", { class: isPlain ? "clip name" : `clip name ${style}` }, labelOf(item)),
    newTerms > 0 && html("small", { title: `${counted(newTerms, "term")} below` }, `+${numbers.format(newTerms)}`),
    rowOf(item) && statusMark(item),
  ];
}

const sidebar = {
  tab: TABS.find((tab) => tab.items?.length) ?? TREE_TAB,
  rows: [],
  cursor: 0,

  get item() {
    return this.rows[this.cursor]?.item;
  },

  /** Lists the rows again. The cursor goes to `item` if it is listed, and otherwise stays where it is. */
  update(item = this.item) {
    this.rows = this.tab.rows();
    const index = this.rows.findIndex((row) => row.item === item);
    this.cursor = Math.max(0, index >= 0 ? index : Math.min(this.cursor, this.rows.length - 1));
    byId("rows").style.height = `${this.rows.length * this.tab.rowHeight}px`;
    byId("list").setAttribute("role", this.tab === TREE_TAB ? "tree" : "listbox");
    byId("bulk").hidden = this.tab === TREE_TAB;
    byId("legend").hidden = this.tab !== TREE_TAB || !data.thesaurus;
    byId("shown").textContent = `${numbers.format(this.rows.length)} shown`;
    byId("accept-shown").disabled = byId("reject-shown").disabled = !this.undecided().length;
    TABS.forEach((tab, number) => byId("tabs").children[number].setAttribute("aria-selected", tab === this.tab));
  },

  undecided() {
    return this.tab.items ? this.rows.map((row) => row.item).filter((item) => !rowOf(item)) : [];
  },

  scrollToCursor() {
    const list = byId("list");
    const { rowHeight } = this.tab;
    const top = this.cursor * rowHeight;
    // A row of margin shows what comes next.
    list.scrollTop = Math.min(top - rowHeight, Math.max(list.scrollTop, top + 2 * rowHeight - list.clientHeight));
  },

  draw() {
    const list = byId("list");
    const { rowHeight } = this.tab;
    const first = Math.max(0, Math.floor(list.scrollTop / rowHeight) - 5);
    const inSight = this.rows.slice(first, first + Math.ceil(list.clientHeight / rowHeight) + 10);
    const hint = filters.words.length && this.tab !== TREE_TAB ? " The tree has every concept." : "";
    const empty = html("p", { class: "empty" }, filters.isActive ? `Nothing found.${hint}` : "Nothing here.");
    byId("rows").replaceChildren(...(inSight.length ? inSight.map((row, n) => this.drawRow(row, first + n)) : [empty]));
    list.setAttribute("aria-activedescendant", `row-${this.cursor}`);
  },

  drawRow(row, index) {
    const attributes = {
      id: `row-${index}`,
      class: `row is-${statusOf(row.item)}`,
      role: this.tab === TREE_TAB ? "treeitem" : "option",
      "aria-selected": String(index === this.cursor),
      "aria-level": row.depth === undefined ? null : row.depth + 1,
      "aria-expanded": row.isBranch && String(row.isOpen),
      onclick: (event) => event.target.matches(".branch") || actions.moveTo(index),
    };
    const element = html("div", attributes, this.tab.draw(row));
    Object.assign(element.style, { top: `${index * this.tab.rowHeight}px`, height: `${this.tab.rowHeight}px` });
    return element;
  },
};
