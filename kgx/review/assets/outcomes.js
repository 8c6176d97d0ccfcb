// What kgx's proposals and the editor's decisions together make of each node.

const rowOf = (item) => store.rows.get(item.key);
const statusOf = (item) => rowOf(item)?.decision ?? "undecided";
const labelOf = (node) => rowOf(node)?.rename_to || node.label;

/** The row that accepts an item as kgx proposes it. */
function proposedRow(item) {
  if (isEdge(item)) {
    const { subject, relation, object } = item;
    return { decision: "accept", kind: "edge", term: subject.label, relation, target: object.label };
  }
  const isMatch = item.kind === "match";
  const target = (isMatch ? item.matches : item.parents)[0]?.node;
  return {
    decision: "accept",
    kind: isMatch ? "match" : "term",
    term: item.label,
    target: target ? referenceTo(target) : "",
  };
}

/** `is` says what a node is to its `target`: a "child", a "synonym" or the "same". `cell` names an unknown target. */
function placeOf(node) {
  const row = rowOf(node);
  if (!row) {
    if (node.kind === "match") return { is: "same", target: node.matches[0].node };
    return { is: "child", target: node.parents[0]?.node };
  }
  const cell = row.synonym_of || row.new_parent || row.target || "";
  if (row.synonym_of) return { is: "synonym", target: referredBy(cell), cell };
  // A term that was accepted as new, and that the thesaurus has gained since, is merged as a match.
  const isMatch = row.kind === "match" ? !row.new_parent : !node.isDoubtful;
  if (node.kind === "match" && isMatch) {
    return { is: "same", target: (row.kind === "match" && referredBy(cell)) || node.matches[0].node };
  }
  return { is: "child", target: referredBy(cell), cell };
}

/** The node that stands for this one in the hierarchy: a match gives way to its concept. */
function homeOf(node) {
  const place = node.kind === "match" && statusOf(node) !== "reject" ? placeOf(node) : null;
  return place && place.is !== "child" && place.target ? place.target : node;
}

function parentOf(node) {
  const { is, target } = placeOf(node);
  return target && is !== "same" ? homeOf(target) : undefined;
}

/** Nearest first. Stops short of a cycle, which a thesaurus may have. */
function ancestorsOf(node) {
  const seen = new Set([node]);
  for (let next = parentOf(node); next && !seen.has(next); next = parentOf(next)) seen.add(next);
  return [...seen].slice(1);
}

const isMerged = (node) => node.kind === "concept" || statusOf(node) === "accept";

/** The terms that an accepted item depends on, and that will not be merged. */
function obstaclesTo(item) {
  if (statusOf(item) !== "accept") return [];
  if (!isEdge(item)) return [parentOf(item)].filter((parent) => parent && !isMerged(parent));
  const needsAccepting = (node) => node.kind === "term" || node.isDoubtful;
  return [item.subject, item.object].filter(
    (end) => !isMerged(end) && (needsAccepting(end) || statusOf(end) === "reject"),
  );
}

/** A few words for a list row. */
function placeInWords(node) {
  if (node.kind === "entity" && !rowOf(node)) return "not a concept";
  const { is, target, cell } = placeOf(node);
  const name = target ? labelOf(homeOf(target)) : cell;
  const child = node.isDoubtful && !rowOf(node) ? "perhaps under" : "under";
  return name ? `${{ child, synonym: "synonym of", same: "matches" }[is]} ${name}` : "no parent";
}

/** Each node's children and matched terms. Worked out again only after a decision. */
const hierarchy = {
  cached: null,

  get() {
    if (this.cached) return this.cached;
    const children = new Map();
    const mentions = new Map();
    const file = (map, key, node) => (map.get(key) ?? map.set(key, []).get(key)).push(node);
    for (const index of data.alphabetical) {
      const node = nodes[index];
      if (homeOf(node) !== node) file(mentions, homeOf(node), node);
      else file(children, parentOf(node) ?? null, node);
    }
    return (this.cached = { children, mentions });
  },

  childrenOf(node) {
    return this.get().children.get(node) ?? [];
  },

  mentionsOf(node) {
    return this.get().mentions.get(node) ?? [];
  },
};
