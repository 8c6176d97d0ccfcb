// The search box and the filters.

const filters = {
  words: [],
  status: "",
  relation: "",
  confidence: 0,

  read() {
    this.words = searchable(byId("search").value).split(" ").filter(Boolean);
    this.status = byId("status").value;
    this.relation = byId("relation").value;
    this.confidence = byId("confidence").value / 100;
    byId("confidence-text").textContent = this.confidence ? `≥ ${percent(this.confidence)}` : "any";
  },

  get isActive() {
    return Boolean(this.words.length || this.status || this.relation || this.confidence);
  },

  /** An edge without a confidence comes from a graph without evidence, and always passes. */
  showsEdge(edge) {
    return (!this.relation || edge.relation === this.relation) && (edge.confidence ?? 1) >= this.confidence;
  },

  lists(item) {
    if (this.status && (item.kind === "concept" || statusOf(item) !== this.status)) return false;
    if (this.words.length && !hasWords(item, this.words)) return false;
    if (isEdge(item)) return this.showsEdge(item);
    if (this.relation) return item.edges.some((edge) => this.showsEdge(edge));
    return confidenceInPlace(item) >= this.confidence;
  },
};

function confidenceInPlace(node) {
  if (node.kind === "match") return node.isDoubtful ? 0 : 1;
  return node.kind === "term" && node.parents.length ? (node.parents[0].confidence ?? 1) : 0;
}

function searchText(item) {
  if (isEdge(item)) return `${searchText(item.subject)} ${relationName(item.relation)} ${searchText(item.object)}`;
  item.searchText ??= searchable([item.label, ...item.labels].join(" "));
  const renamed = rowOf(item)?.rename_to;
  return renamed ? `${item.searchText} ${searchable(renamed)}` : item.searchText;
}

function hasWords(item, words) {
  const text = searchText(item);
  return words.every((word) => text.includes(word));
}

/** A node's edges that pass the filters. A thesaurus concept has those of the terms that match it. */
function edgesOf(node) {
  const all = new Set([node, ...hierarchy.mentionsOf(node)].flatMap((owner) => owner.edges));
  return [...all].filter((edge) => filters.showsEdge(edge));
}
