// The concept tree as a flat list of the rows that are open.

const UNPLACED = { kind: "group", label: "New terms without a parent" };
const ENTITIES = { kind: "group", label: "Names and everyday nouns" };

const tree = {
  opened: new Set(),
  closedInSearch: new Set(),
  cached: null,

  /** Every node once, in display order, with its depth and the entry above it. */
  entries() {
    if (this.cached?.hierarchy === hierarchy.get()) return this.cached.entries;
    const groupOf = (node) => {
      if (isMerged(node) || (node.kind === "term" && !data.thesaurus)) return null;
      return node.kind === "entity" ? ENTITIES : UNPLACED;
    };
    const tops = (group) => hierarchy.childrenOf(null).filter((node) => groupOf(node) === group);
    const childrenOf = (item) => (item.kind === "group" ? tops(item) : hierarchy.childrenOf(item));
    const entries = [];
    const seen = new Set();
    const walk = (root) => {
      for (const stack = [{ item: root, depth: 0 }]; stack.length;) {
        const entry = stack.pop();
        if (seen.has(entry.item)) continue;
        seen.add(entry.item);
        entries.push(entry);
        for (const item of childrenOf(entry.item).toReversed())
          stack.push({ item, depth: entry.depth + 1, above: entry });
      }
    };
    tops(null).forEach(walk);
    [UNPLACED, ENTITIES].filter((group) => tops(group).length).forEach(walk);
    // What is left hangs in a cycle.
    nodes.filter((node) => !seen.has(node) && homeOf(node) === node).forEach(walk);
    for (const { item, above, newTerms = 0 } of entries.toReversed()) {
      if (above) above.newTerms = (above.newTerms ?? 0) + newTerms + (item.kind === "term");
    }
    this.cached = { hierarchy: hierarchy.get(), entries };
    return entries;
  },

  /** With a filter, the nodes that pass and the branches that lead to them, all open. */
  rows() {
    let entries = this.entries();
    if (filters.isActive) {
      const passes = (item) =>
        item.kind !== "group" && [item, ...hierarchy.mentionsOf(item)].some((node) => filters.lists(node));
      const kept = new Set();
      for (let entry of entries.filter(({ item }) => passes(item))) {
        for (; entry && !kept.has(entry); entry = entry.above) kept.add(entry);
      }
      entries = entries.filter((entry) => kept.has(entry));
    }
    const rows = [];
    let hiddenBelow = Infinity;
    entries.forEach((entry, index) => {
      if (entry.depth > hiddenBelow) return;
      const isBranch = entries[index + 1]?.above === entry;
      const isOpen = filters.isActive ? !this.closedInSearch.has(entry.item) : this.opened.has(entry.item);
      hiddenBelow = isOpen ? Infinity : entry.depth;
      rows.push({ ...entry, isBranch, isOpen });
    });
    return rows;
  },

  setOpen(item, isOpen) {
    const [set, isIn] = filters.isActive ? [this.closedInSearch, !isOpen] : [this.opened, isOpen];
    if (isIn) set.add(item);
    else set.delete(item);
  },

  reveal(node) {
    let entry = this.entries().find(({ item }) => item === homeOf(node));
    while ((entry = entry?.above)) this.opened.add(entry.item);
  },
};
