// A node's neighbours: parents above, children below, edges in from the left and out to the right.

const DRAWING = { width: 580, box: 164, boxHeight: 38, step: 46, gap: 26, perSide: 5, perLevel: 3 };
const ruler = document.createElement("canvas").getContext("2d");

function shortened(text, size, width) {
  ruler.font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  if (ruler.measureText(text).width <= width) return text;
  const letters = Array.from(text).slice(0, 60);
  while (letters.length && ruler.measureText(`${letters.join("")}…`).width > width) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

function neighboursOf(node) {
  const sides = { above: [], below: [], left: [], right: [] };
  const home = homeOf(node);
  const addToLevel = (side, other, caption, edge) => {
    if (!sides[side].some((known) => homeOf(known.node) === homeOf(other))) sides[side].push({ node: other, caption, edge });
  };
  if (!filters.relation || filters.relation === "broader") {
    const parents = home.kind === "concept" ? home.parents.map((parent) => parent.node) : [parentOf(home)];
    const isSynonym = placeOf(home).is === "synonym";
    for (const parent of parents.filter(Boolean)) addToLevel("above", parent, isSynonym ? "synonym of" : "broader");
    sides.below = hierarchy.childrenOf(home).map((child) => ({
      node: child,
      caption: placeOf(child).is === "synonym" ? "synonym" : "narrower",
    }));
  }
  for (const edge of edgesOf(node).toSorted((a, b) => b.confidence - a.confidence)) {
    const isOut = edge.subject === node || (edge.object !== node && homeOf(edge.subject) === home);
    const other = isOut ? edge.object : edge.subject;
    if (edge.relation === "broader") addToLevel(isOut ? "above" : "below", other, isOut ? "broader" : "narrower", edge);
    else sides[isOut ? "right" : "left"].push({ node: other, caption: relationName(edge.relation), edge });
  }
  return sides;
}

function drawBox({ node, caption, edge }, x, y) {
  const { box, boxHeight } = DRAWING;
  const follow = () => actions.follow(node);
  const attributes = caption
    ? { role: "link", tabindex: 0, onclick: follow, onkeydown: (event) => event.key === "Enter" && follow() }
    : {};
  const isRejected = [node, edge].some((item) => item && statusOf(item) === "reject");
  return svg(
    "g",
    { class: `box ${node.kind}${caption ? "" : " centre"}${isRejected ? " rejected" : ""}`, transform: `translate(${x} ${y})`, ...attributes },
    svg("title", {}, labelOf(node)),
    svg("rect", { x: -box / 2, y: -boxHeight / 2, width: box, height: boxHeight, rx: 8 }),
    caption && svg("text", { class: "caption", y: -5 }, shortened(caption, 10.5, box - 14)),
    svg("text", { y: caption ? 11 : 4.5 }, shortened(labelOf(node), 12.5, box - 12)),
  );
}

/** A curve between two box sides. It points the way that the edge reads, and up for the hierarchy. */
function drawLine([x1, y1], [x2, y2], { isUpright, edge }) {
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  const curve = isUpright ? `C${x1} ${y} ${x2} ${y1} ${x2} ${y2 + 6}` : `C${x} ${y1} ${x1 + 10} ${y2} ${x2 - 6} ${y2}`;
  const head = isUpright ? `M${x2} ${y2}l-4 7h8z` : `M${x2} ${y2}l-7 -4v8z`;
  return svg(
    "g",
    { class: `line${edge && statusOf(edge) === "reject" ? " rejected" : ""}` },
    svg("path", { d: `M${x1} ${y1}${curve}L${x2} ${y2}` }),
    edge?.relation !== "related" && svg("path", { class: "head", d: head }),
  );
}

function drawNeighbours(node) {
  const { width, box, boxHeight, step, gap, perSide, perLevel } = DRAWING;
  const sides = neighboursOf(node);
  const total = Object.values(sides).flat().length;
  if (!total) return null;
  const [above, below] = [sides.above, sides.below].map((side) => side.slice(0, perLevel));
  const [left, right] = [sides.left, sides.right].map((side) => side.slice(0, perSide));
  const reach = (Math.max(1, left.length, right.length) * step) / 2;
  const levelY = reach + gap + boxHeight / 2;
  const sideX = (width - box) / 2 - 2;
  const spread = (list, index, distance) => (index - (list.length - 1) / 2) * distance;
  const parts = [drawBox({ node }, 0, 0)];
  for (const [level, sign] of [[above, -1], [below, 1]]) {
    level.forEach((neighbour, index) => {
      const x = spread(level, index, box + 12);
      const ends = [[x / 5, (sign * boxHeight) / 2], [x, sign * (levelY - boxHeight / 2)]];
      parts.push(drawLine(...(sign < 0 ? ends : ends.toReversed()), { isUpright: true, edge: neighbour.edge }));
      parts.push(drawBox(neighbour, x, sign * levelY));
    });
  }
  for (const [side, sign] of [[left, -1], [right, 1]]) {
    side.forEach((neighbour, index) => {
      const y = spread(side, index, step);
      const ends = [[(sign * box) / 2, 0], [sign * (sideX - box / 2), y]];
      parts.push(drawLine(...(sign > 0 ? ends : ends.toReversed()), neighbour), drawBox(neighbour, sign * sideX, y));
    });
  }
  const extent = (level) => (level.length ? levelY + boxHeight / 2 + 2 : reach);
  const viewBox = `${-width / 2} ${-extent(above)} ${width} ${extent(above) + extent(below)}`;
  const leftOut = total - [above, below, left, right].flat().length;
  return html(
    "figure",
    {},
    svg("svg", { viewBox, role: "group", "aria-label": `Neighbours of ${labelOf(node)}` }, parts),
    leftOut > 0 && html("figcaption", {}, `and ${numbers.format(leftOut)} more`),
  );
}
