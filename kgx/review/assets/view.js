// What is on show.

const view = {
  node: null,
  edge: null,
  edgeLimit: EDGES_AT_ONCE,
  /** True while the arrow keys walk the node's edges, not the list. */
  isAmongEdges: false,
  /** True when a decision has taken the row on show out of a filtered list. */
  hasLeftList: false,

  /** What the accept and reject keys act on. */
  get target() {
    return this.edge ?? (this.node?.key ? this.node : null);
  },

  get isOnListedEdge() {
    return Boolean(this.edge) && !this.isAmongEdges;
  },

  show(item) {
    const node = item && isEdge(item) ? item.subject : item;
    if (node !== this.node) {
      this.edgeLimit = EDGES_AT_ONCE;
      byId("detail").scrollTop = 0;
    }
    this.node = node?.kind === "group" ? null : node;
    this.edge = item && isEdge(item) ? item : null;
    this.isAmongEdges = this.hasLeftList = false;
    sidebar.scrollToCursor();
    this.draw();
    this.scrollToEdge();
  },

  scrollToEdge() {
    document.querySelector(".edge[aria-current]")?.scrollIntoView({ block: "nearest" });
  },

  draw() {
    const focused = document.activeElement.id;
    sidebar.draw();
    byId("detail").replaceChildren(...drawDetail(this.node));
    if (document.activeElement === document.body) (byId(focused) ?? byId("list")).focus({ preventScroll: true });
  },

  /** After any change to the decisions. */
  refresh() {
    hierarchy.cached = null;
    const listed = sidebar.item;
    sidebar.update();
    this.hasLeftList ||= sidebar.item !== listed;
    const items = TABS.flatMap((tab) => tab.items ?? []);
    const count = (status) => items.reduce((sum, item) => sum + (statusOf(item) === status), 0);
    const [accepted, rejected] = [count("accept"), count("reject")];
    byId("progress-text").textContent =
      `${numbers.format(accepted + rejected)} of ${numbers.format(items.length)} decided`;
    byId("progress-accepted").style.width = percent(accepted / items.length);
    byId("progress-rejected").style.width = percent(rejected / items.length);
    byId("undo").disabled = !store.history.length;
    byId("unsaved").hidden = !store.isUnsaved;
    this.draw();
  },
};
