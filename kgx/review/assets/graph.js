// The data that page.py embeds, with its indexes turned into references.
// A node's kind is "term" (new), "match" (the thesaurus has it), "entity" or "concept" (the thesaurus's own).

const data = JSON.parse(byId("data").textContent);
const { nodes, edges } = data;
const nodesByIri = new Map();
const nodesByLabel = new Map();

nodes.forEach((node, index) => {
  const resolve = (proposals = []) => proposals.map(([target, confidence]) => ({ node: nodes[target], confidence }));
  Object.assign(node, { index, parents: resolve(node.parents), matches: resolve(node.matches), edges: [] });
  node.labels ??= [];
  if (node.iri) nodesByIri.set(node.iri, node);
  if (!nodesByLabel.has(node.label.toLowerCase())) nodesByLabel.set(node.label.toLowerCase(), node);
});

for (const edge of edges) {
  Object.assign(edge, { kind: "edge", subject: nodes[edge.subject], object: nodes[edge.object] });
  edge.subject.edges.push(edge);
  edge.object.edges.push(edge);
}

const isEdge = (item) => item.kind === "edge";
const ofKind = (kind) => nodes.filter((node) => node.kind === kind);
const relationName = (relation) => (relation === "broader" ? "has broader" : relation.replaceAll("_", " "));

/** A node as a cell of the decisions file names it, and back. */
const referenceTo = (node) => (node.iri ? `${node.label} <${node.iri}>` : node.label);

function referredBy(cell) {
  const iri = cell.match(/<([^<>]+)>$/)?.[1];
  return nodesByIri.get(iri) ?? nodesByLabel.get(cell.toLowerCase());
}
