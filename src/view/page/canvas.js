// Renders the state graph as SVG, and highlights its nodes and edges.

/** @import {DisplayGraph, Graph, GraphEdge, GraphNode, Transition} from "./graph.js" */
/** @import {NodeLayout} from "./layout.js" */
import { createSvg, getElement, setChildren } from "./dom.js";
import { computeCurve, computeLayout, getLabelLines, LabelPlacer, LINE_HEIGHT } from "./layout.js";
import { Viewport } from "./viewport.js";

/** @typedef {{transition: Transition, number: number, status: string}} PathStep */

/** A graph with more edges than this is dense. */
const MAX_SPARSE_EDGE_COUNT = 45;

/** @param {Element} edgeElement @param {string[]} lines */
function setEdgeLabel(edgeElement, lines) {
  edgeElement.lastElementChild?.replaceChildren(
    ...lines.map((line, index) => createSvg("tspan", { x: 0, y: 13 * (index - (lines.length - 1) / 2) + 4 }, [line])),
  );
}

/**
 * Returns a line for each distinct label in `steps`, prefixed with its step numbers.
 * @param {PathStep[]} steps
 */
function formatNumberedLabels(steps) {
  return [...Map.groupBy(steps, (step) => step.transition.label)].map(
    ([label, group]) => `${group.slice(0, 4).map((step) => step.number)}${group.length > 4 ? "…" : ""}. ${label}`,
  );
}

export class GraphCanvas extends Viewport {
  /** @type {Map<GraphNode, NodeLayout>} */ layouts = new Map();
  /** @type {Map<GraphNode, Element>} */ nodeElements = new Map();
  /** @type {Map<GraphEdge, Element>} */ edgeElements = new Map();
  labelPlacer = new LabelPlacer();

  /** @param {Graph} graph @param {(item: GraphNode | GraphEdge, shouldCompare: boolean) => void} onSelect */
  constructor(graph, onSelect) {
    super();
    this.graph = graph;
    this.onSelect = onSelect;
  }

  /** @param {DisplayGraph} displayGraph */
  renderGraph(displayGraph) {
    const { nodes, edges, initialNodes } = displayGraph;
    const isDense = edges.length > MAX_SPARSE_EDGE_COUNT;
    this.layouts = computeLayout(displayGraph);
    this.labelPlacer = new LabelPlacer();
    this.nodeElements = new Map(nodes.map((node) => [node, this.renderNode(node, initialNodes.includes(node))]));
    this.edgeElements = new Map(edges.map((edge) => [edge, this.renderEdge(edge, isDense)]));
    for (const [item, element] of [...this.nodeElements, ...this.edgeElements]) {
      element.addEventListener("click", (event) => {
        if (!this.wasDragged) this.onSelect(item, /** @type {MouseEvent} */ (event).shiftKey);
      });
    }
    setChildren("scene", [...this.edgeElements.values(), ...this.nodeElements.values()]);
  }

  /** @param {GraphNode} node */
  getLayout(node) {
    return /** @type {NodeLayout} */ (this.layouts.get(node));
  }

  /** @param {GraphNode} node @param {boolean} isInitial */
  renderNode(node, isInitial) {
    const { x, y, width, height, lines } = this.getLayout(node);
    const { states } = node;
    const classFlags = {
      accepting: states.some((state) => state.accepting),
      hot: states.some((state) => state.hot),
      "dead-end": states.some(
        (state) => !state.accepting && !state.open && this.graph.getOutgoing(state.id).length === 0,
      ),
      error: states.some((state) => state.error),
      unexpanded: states.some((state) => state.open),
    };
    const classes = Object.entries(classFlags).flatMap(([className, isSet]) => (isSet ? [className] : []));
    const name = (states.length > 1 ? `${states.length} states` : `S${states[0].id}`) + (isInitial ? " · start" : "");
    return createSvg("g", { class: `node ${classes.join(" ")}`, transform: `translate(${x - width / 2} ${y})` }, [
      createSvg("rect", { width, height }),
      createSvg("text", { class: "node-name", x: 11, y: 15 }, [name]),
      ...lines.map((line, index) => createSvg("text", { x: 11, y: 15 + LINE_HEIGHT * (index + 1) }, [line])),
    ]);
  }

  /** @param {GraphEdge} edge @param {boolean} isDense */
  renderEdge(edge, isDense) {
    const curve = computeCurve(this.getLayout(edge.from), this.getLayout(edge.to));
    const pathData = curve.xs.map((x, index) => `${"MC  "[index]}${x} ${curve.ys[index]}`).join("");
    const lines = getLabelLines(edge);
    // In a dense graph, the label of a back edge is hidden until it is highlighted, so it must not reserve grid cells.
    const labelPlacer = isDense && curve.kind === "back-edge" ? new LabelPlacer() : this.labelPlacer;
    const { x, y } = labelPlacer.placeLabel(curve, lines);
    const element = createSvg("g", { class: `edge ${curve.kind}${isDense ? " dense" : ""}` }, [
      createSvg("path", { d: pathData, class: "hit-area" }),
      createSvg("path", { d: pathData, "marker-end": "url(#head)" }),
      createSvg("text", { transform: `translate(${x} ${y})` }),
    ]);
    setEdgeLabel(element, lines);
    return element;
  }

  /**
   * Highlights the states in `selectedIds`, the steps of `path`, and the matches of `query`, which is in lower case.
   * @param {number[]} selectedIds
   * @param {PathStep[]} path
   * @param {string} query
   */
  setHighlights(selectedIds, path, query) {
    const matchesQuery = (/** @type {string} */ text) => query !== "" && text.toLowerCase().includes(query);
    const isSelected = (/** @type {GraphNode} */ node) => node.states.some((state) => selectedIds.includes(state.id));
    const stepsByTransition = Map.groupBy(path, (step) => step.transition);
    const visitedIds = new Set(path.flatMap(({ transition }) => [transition.from, transition.to]));
    for (const [node, element] of this.nodeElements) {
      const isOnPath = node.states.some((state) => visitedIds.has(state.id));
      element.classList.toggle("selected", isSelected(node));
      element.classList.toggle("on-path", isOnPath);
      element.classList.toggle("search-match", node.lines.some(matchesQuery) || node.key.toLowerCase() === query);
    }
    for (const [edge, element] of this.edgeElements) {
      const steps = edge.transitions.flatMap((transition) => stepsByTransition.get(transition) ?? []);
      const statuses = new Set(steps.map((step) => step.status));
      const isMatch = edge.transitions.some((transition) => matchesQuery(transition.label));
      if (steps.length > 0) setEdgeLabel(element, formatNumberedLabels(steps));
      else if (element.classList.contains("on-path")) setEdgeLabel(element, getLabelLines(edge));
      element.classList.toggle("on-path", steps.length > 0);
      for (const status of ["passed", "mocked", "failed"]) element.classList.toggle(status, statuses.has(status));
      element.classList.toggle("outgoing", path.length === 0 && isSelected(edge.from));
      element.classList.toggle("search-match", isMatch);
    }
    getElement("scene").classList.toggle("dimmed", path.length > 0 || query !== "");
  }

  /**
   * Pans and zooms to show all `nodes`. If that needs a scale below `minScale`, it shows the first node at `minScale`.
   * @param {GraphNode[]} nodes
   */
  fitNodes(nodes = [...this.layouts.keys()], minScale = 0) {
    const layouts = nodes.map((node) => this.getLayout(node));
    if (layouts.length === 0) return;
    const { clientWidth, clientHeight } = getElement("canvas");
    const left = Math.min(...layouts.map(({ x, width }) => x - width / 2)) - 40;
    const right = Math.max(...layouts.map(({ x, width }) => x + width / 2)) + 130;
    const top = Math.min(...layouts.map(({ y }) => y)) - 24;
    const bottom = Math.max(...layouts.map(({ y, height }) => y + height)) + 30;
    const scale = Math.min(clientWidth / (right - left), clientHeight / (bottom - top), 1.15);
    if (scale < minScale) this.centreOn(layouts[0].x, layouts[0].y - 24 + clientHeight / minScale / 2, minScale);
    else this.centreOn((left + right) / 2, (top + bottom) / 2, scale);
  }

  /** @param {number} stateId */
  findNode(stateId) {
    return [...this.layouts.keys()].find((node) => node.states.some((state) => state.id === stateId));
  }

  /**
   * Centres `node` if it is outside the canvas or near its border.
   * @param {GraphNode} node
   */
  panIntoView(node) {
    const { clientWidth, clientHeight } = getElement("canvas");
    const x = this.transform.x + this.getLayout(node).x * this.transform.scale;
    const y = this.transform.y + this.getLayout(node).y * this.transform.scale;
    if (x < 60 || x > clientWidth - 60 || y < 0 || y > clientHeight - 60)
      this.panBy(clientWidth / 2 - x, clientHeight / 2 - y);
  }

  /**
   * Returns the node that is nearest to `node` in the direction (`dx`, `dy`), if there is one.
   * @param {GraphNode} node @param {number} dx @param {number} dy
   */
  findNeighbour(node, dx, dy) {
    const { x, layer } = this.getLayout(node);
    const candidates = [...this.layouts].filter(
      ([, layout]) => layout.layer === layer + dy && (dy !== 0 || (layout.x - x) * dx > 0),
    );
    return candidates.sort(([, a], [, b]) => Math.abs(a.x - x) - Math.abs(b.x - x))[0]?.[0];
  }
}
