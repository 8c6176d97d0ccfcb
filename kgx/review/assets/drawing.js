// A node's neighbours: parents above, children below, edges in from the left and out to the right.

const DRAWING = { boxHeight: 38, step: 46, gap: 24, sideGap: 34, perSide: 5, perLevel: 3 };
// The fewer the columns, the wider their boxes can be.
const BOX_WIDTHS = [260, 200, 148];
const ruler = document.createElement("canvas").getContext("2d");
const { fontFamily } = getComputedStyle(document.body);

function textWidth(text, size) {
  ruler.font = `600 ${size}px ${fontFamily}`;
  return ruler.measureText(text).width;
}

function shortened(text, size, width) {
  if (textWidth(text, size) <= width) return text;
  const letters = Array.from(text).slice(0, 60);
  while (letters.length && textWidth(`${letters.join("")}…`, size) > width) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

function neighboursOf(node) {
  const sides = { above: [], below: [], left: [], right: [] };
  const home = homeOf(node);
  const onLevel = { above: new Set(), below: new Set() };
  const addToLevel = (side, other, caption, edge) => {
    if (!onLevel[side].has(homeOf(other))) sides[side].push({ node: other, caption, edge });
    onLevel[side].add(homeOf(other));
  };
  if (!filters.relation || filters.relation === "broader") {
    const parents = home.kind === "concept" ? home.parents.map((parent) => parent.node) : [parentOf(home)];
    const isSynonym = placeOf(home).is === "synonym";
    for (const parent of parents.filter(Boolean)) addToLevel("above", parent, isSynonym ? "synonym of" : "broader");
    for (const child of hierarchy.childrenOf(home)) {
      addToLevel("below", child, placeOf(child).is === "synonym" ? "synonym" : "narrower");
    }
  }
  for (const edge of edgesOf(node).toSorted((a, b) => b.confidence - a.confidence)) {
    const isOut = edge.subject === node || (edge.object !== node && homeOf(edge.subject) === home);
    const other = isOut ? edge.object : edge.subject;
    if (edge.relation === "broader") addToLevel(isOut ? "above" : "below", other, isOut ? "broader" : "narrower", edge);
    else sides[isOut ? "right" : "left"].push({ node: other, caption: relationName(edge.relation), edge });
  }
  return sides;
}

function drawBox({ node, caption, edge }, x, y, box) {
  const { boxHeight } = DRAWING;
  const follow = () => actions.follow(node);
  const attributes = caption
    ? { role: "link", tabindex: 0, onclick: follow, onkeydown: (event) => event.key === "Enter" && follow() }
    : {};
  const isRejected = [node, edge].some((item) => item && statusOf(item) === "reject");
  return svg(
    "g",
    {
      class: `box ${node.kind}${caption ? "" : " centre"}${isRejected ? " rejected" : ""}`,
      transform: `translate(${x} ${y})`,
      ...attributes,
    },
    svg("title", {}, labelOf(node)),
    svg("rect", { x: -box / 2, y: -boxHeight / 2, width: box, height: boxHeight, rx: 8 }),
    caption && svg("text", { class: "caption", y: -5 }, shortened(caption, 10.5, box - 14)),
    svg("text", { y: caption ? 11 : 4.5 }, shortened(labelOf(node), 12.5, box - 12)),
  );
}

/** An arrow to the right, or with `bendY` an upward one that goes round the boxes at the sides. */
function drawLine([x1, y1], [x2, y2], { edge }, bendY) {
  const isUpright = bendY !== undefined;
  const curve = isUpright ? `V${bendY}H${x2}` : `C${(x1 + x2) / 2} ${y1} ${x1 + 10} ${y2} ${x2 - 6} ${y2}`;
  const head = isUpright ? `M${x2} ${y2}l-4 7h8z` : `M${x2} ${y2}l-7 -4v8z`;
  return svg(
    "g",
    { class: `line${edge && statusOf(edge) === "reject" ? " rejected" : ""}` },
    svg("path", { d: `M${x1} ${y1}${curve}L${x2} ${y2}` }),
    edge?.relation !== "related" && svg("path", { class: "head", d: head }),
  );
}

function drawNeighbours(node) {
  const { boxHeight, step, gap, sideGap, perSide, perLevel } = DRAWING;
  const sides = neighboursOf(node);
  const total = Object.values(sides).flat().length;
  if (!total) return null;
  const [above, below] = [sides.above, sides.below].map((side) => side.slice(0, perLevel));
  const [left, right] = [sides.left, sides.right].map((side) => side.slice(0, perSide));
  const reach = (Math.max(1, left.length, right.length) * step) / 2;
  const levelY = reach + gap + boxHeight / 2;
  const columns = Math.max(1 + (left.length > 0) + (right.length > 0), above.length, below.length);
  const labels = [{ node }, ...above, ...below, ...left, ...right].map((neighbour) => labelOf(neighbour.node));
  const box = Math.min(BOX_WIDTHS[columns - 1], Math.max(96, ...labels.map((label) => textWidth(label, 12.5))) + 24);
  const sideX = box + sideGap;
  const spread = (list, index, distance) => (index - (list.length - 1) / 2) * distance;
  const parts = [drawBox({ node }, 0, 0, box)];
  for (const [level, sign] of [
    [above, -1],
    [below, 1],
  ]) {
    level.forEach((neighbour, index) => {
      const x = spread(level, index, box + 12);
      const ends = [
        [0, (sign * boxHeight) / 2],
        [x, sign * (levelY - boxHeight / 2)],
      ];
      parts.push(drawLine(...(sign < 0 ? ends : ends.toReversed()), neighbour, sign * (reach + gap / 2 - 2)));
      parts.push(drawBox(neighbour, x, sign * levelY, box));
    });
  }
  for (const [side, sign] of [
    [left, -1],
    [right, 1],
  ]) {
    side.forEach((neighbour, index) => {
      const y = spread(side, index, step);
      const ends = [
        [(sign * box) / 2, 0],
        [sign * (sideX - box / 2), y],
      ];
      parts.push(
        drawLine(...(sign > 0 ? ends : ends.toReversed()), neighbour),
        drawBox(neighbour, sign * sideX, y, box),
      );
    });
  }
  const extent = (level) => (level.length ? levelY + boxHeight / 2 + 2 : reach);
  const levelX = ((Math.max(1, above.length, below.length) - 1) * (box + 12)) / 2;
  const span = (side) => Math.max(side.length ? sideX : 0, levelX) + box / 2 + 2;
  const [width, height] = [span(left) + span(right), extent(above) + extent(below)];
  const viewBox = `${-span(left)} ${-extent(above)} ${width} ${height}`;
  const leftOut = total - [above, below, left, right].flat().length;
  return html(
    "figure",
    {},
    svg("svg", { viewBox, width, height, role: "group", "aria-label": `Neighbours of ${labelOf(node)}` }, parts),
    leftOut > 0 && html("figcaption", {}, `and ${numbers.format(leftOut)} more`),
  );
}
