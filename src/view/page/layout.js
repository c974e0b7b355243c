// Computes a layered layout. A node's layer is its distance from an initial node, and its preferred x coordinate is
// the barycentre of its predecessors.

/** @import {DisplayGraph, GraphEdge, GraphNode} from "./graph.js" */
/**
 * @typedef {{x: number, y: number, width: number, height: number, layer: number, lines: string[]}} NodeLayout
 * `x` and `y` give the midpoint of the node's top side.
 * @typedef {{xs: number[], ys: number[], kind: "forward-edge" | "back-edge" | "self-loop"}} Curve
 * `xs` and `ys` give the four control points of a cubic Bézier curve.
 */

export const LINE_HEIGHT = 16;
const CHARACTER_WIDTH = 7.25;
const LAYER_GAP = 84;
const CELL_WIDTH = 20;
const CELL_HEIGHT = 4;

/** @param {string[]} lines @param {number} maxLineCount @param {number} maxLineLength */
function truncateLines(lines, maxLineCount, maxLineLength) {
  const visibleLines =
    lines.length > maxLineCount
      ? [...lines.slice(0, maxLineCount - 1), `… ${lines.length - maxLineCount + 1} more`]
      : lines;
  return visibleLines.map((line) => (line.length > maxLineLength ? `${line.slice(0, maxLineLength - 1)}…` : line));
}

/** @param {GraphEdge} edge */
export function getLabelLines(edge) {
  return truncateLines([...new Set(edge.transitions.map((transition) => transition.label))], 3, 32);
}

/** @param {string[]} lines */
function measureWidth(lines) {
  return CHARACTER_WIDTH * Math.max(0, ...lines.map((line) => line.length));
}

/**
 * Groups the nodes by breadth-first depth. A node that no earlier search reaches starts a new search at depth 0.
 * @param {DisplayGraph} graph
 */
function assignLayers({ nodes, edges, initialNodes }) {
  const edgesBySource = Map.groupBy(edges, (edge) => edge.from);
  /** @type {Map<GraphNode, number>} */ const depths = new Map();
  for (const roots of [initialNodes, ...nodes.map((node) => [node])]) {
    const queue = roots.filter((node) => !depths.has(node));
    for (const node of queue) depths.set(node, 0);
    for (const node of queue) {
      for (const { to } of edgesBySource.get(node) ?? []) {
        if (depths.has(to)) continue;
        depths.set(to, (depths.get(node) ?? 0) + 1);
        queue.push(to);
      }
    }
  }
  return [...Map.groupBy(depths.keys(), (node) => depths.get(node) ?? 0).values()];
}

/**
 * Sets each `layout.x` as near to `preferredX` as possible without overlap. Slots that would overlap merge into a
 * block, whose left side is the mean of the left sides that its slots prefer for it.
 * @param {{layout: NodeLayout, preferredX: number, slotWidth: number}[]} slots
 */
function resolveOverlaps(slots) {
  /** @typedef {{slots: typeof slots, leftSum: number, width: number}} Block */
  const getLeft = (/** @type {Block} */ block) => block.leftSum / block.slots.length;
  /** @type {Block[]} */ const blocks = [];
  for (const slot of slots.sort((a, b) => a.preferredX - b.preferredX)) {
    let block = { slots: [slot], leftSum: slot.preferredX - slot.layout.width / 2, width: slot.slotWidth };
    for (let last = blocks.at(-1); last && getLeft(last) + last.width > getLeft(block); last = blocks.at(-1)) {
      last.leftSum += block.leftSum - last.width * block.slots.length;
      last.width += block.width;
      last.slots = last.slots.concat(block.slots);
      block = last;
      blocks.pop();
    }
    blocks.push(block);
  }
  for (const block of blocks) {
    let left = getLeft(block);
    for (const { layout, slotWidth } of block.slots) {
      layout.x = left + layout.width / 2;
      left += slotWidth;
    }
  }
}

/** @param {DisplayGraph} graph */
export function computeLayout(graph) {
  /** @type {Map<GraphNode, NodeLayout>} */ const layouts = new Map();
  const edgesByTarget = Map.groupBy(graph.edges, (edge) => edge.to);
  let top = 0;
  for (const [layer, nodes] of assignLayers(graph).entries()) {
    const slots = nodes.map((node) => {
      const lines = truncateLines(node.lines, 6, 36);
      const layout = {
        x: 0,
        y: top,
        width: Math.max(measureWidth(lines), node.states.length > 1 ? 110 : 62) + 22,
        height: LINE_HEIGHT * lines.length + 26,
        layer,
        lines,
      };
      const incoming = edgesByTarget.get(node) ?? [];
      const predecessors = incoming
        .flatMap(({ from }) => layouts.get(from) ?? [])
        .filter((other) => other.layer < layer);
      const selfLoop = incoming.find((edge) => edge.from === node);
      const contentWidth = Math.max(
        layout.width + (selfLoop ? measureWidth(getLabelLines(selfLoop)) + 24 : 0),
        ...incoming.map((edge) => measureWidth(getLabelLines(edge))),
      );
      const preferredX = predecessors.reduce((sum, other) => sum + other.x / predecessors.length, 0);
      layouts.set(node, layout);
      return { layout, slotWidth: contentWidth + 26, preferredX };
    });
    resolveOverlaps(slots);
    top += Math.max(...slots.map(({ layout }) => layout.height)) + LAYER_GAP + Math.min(4 * nodes.length, 120);
  }
  return layouts;
}

/**
 * Returns the x coordinate at which an edge to or from `other` attaches to `node`.
 * @param {NodeLayout} node
 * @param {NodeLayout} other
 */
function getAnchorX(node, other) {
  return node.x + Math.tanh((other.x - node.x) / 400) * node.width * 0.3;
}

/** @param {NodeLayout} from @param {NodeLayout} to @returns {Curve} */
export function computeCurve(from, to) {
  const [bottom, middle, right] = [from.y + from.height, from.y + from.height / 2, from.x + from.width / 2];
  if (from === to)
    return {
      xs: [right, right + 26, right + 26, right],
      ys: [middle - 7, middle - 20, middle + 20, middle + 7],
      kind: "self-loop",
    };
  const [start, end, targetBottom] = [getAnchorX(from, to), getAnchorX(to, from), to.y + to.height];
  if (to.layer > from.layer)
    return { xs: [start, start, end, end], ys: [bottom, bottom + 36, to.y - 52, to.y], kind: "forward-edge" };
  if (to.layer === from.layer)
    return {
      xs: [start, start, end, end],
      ys: [bottom, bottom + 44, targetBottom + 44, targetBottom],
      kind: "back-edge",
    };
  return {
    xs: [start + 14, start + 64, end + 64, end + 14],
    ys: [from.y, from.y - 40, targetBottom + 40, targetBottom],
    kind: "back-edge",
  };
}

/** @param {number[]} controlValues @param {number} t */
function evaluateBezier([a, b, c, d], t) {
  return (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t * t * (1 - t) * c + t ** 3 * d;
}

/**
 * Returns the keys of the grid cells under the rectangle whose centre is (`x`, `y`).
 * @param {number} x @param {number} y @param {number} halfWidth @param {number} halfHeight
 */
function listCoveredCells(x, y, halfWidth, halfHeight) {
  const lastColumn = Math.round((x + halfWidth) / CELL_WIDTH);
  const endRow = Math.round((y + halfHeight) / CELL_HEIGHT);
  const cells = [];
  for (let column = Math.round((x - halfWidth) / CELL_WIDTH); column <= lastColumn; ++column) {
    for (let row = Math.round((y - halfHeight) / CELL_HEIGHT); row < endRow; ++row) cells.push(row * 2 ** 20 + column);
  }
  return cells;
}

/** Positions each label at the point of its curve where it overlaps the fewest grid cells of earlier labels. */
export class LabelPlacer {
  /** @type {Set<number>} */ occupiedCells = new Set();

  /** @param {Curve} curve @param {string[]} lines */
  placeLabel({ xs, ys, kind }, lines) {
    if (kind === "self-loop") return { x: xs[0] + 24, y: (ys[0] + ys[3]) / 2 };
    const [halfWidth, halfHeight] = [0.46 * measureWidth(lines), 6 * lines.length];
    const candidates = [0.74, 0.55, 0.87, 0.38, 0.64, 0.22].map((t) => {
      const [x, y] = [evaluateBezier(xs, t), evaluateBezier(ys, t)];
      const cells = listCoveredCells(x, y, halfWidth, halfHeight);
      return { x, y, cells, overlapCount: cells.filter((cell) => this.occupiedCells.has(cell)).length };
    });
    const best = candidates.reduce((a, b) => (b.overlapCount < a.overlapCount ? b : a));
    for (const cell of best.cells) this.occupiedCells.add(cell);
    return best;
  }
}
