// Controls the view of one state graph: its selection, filters, search and keyboard shortcuts.

/** @import {GraphDelta, GraphEdge, GraphNode, GraphSnapshot, TestResult, Transition} from "./graph.js" */
/** @import {PathStep} from "./canvas.js" */
/** @import {DetailActions} from "./details.js" */
/** @import {Child} from "./dom.js" */
import { GraphCanvas } from "./canvas.js";
import { renderComparison, renderGroupDetails, renderHelp } from "./details.js";
import { renderStateDetails, renderTransitionDetails } from "./details.js";
import { createHtml, getElement, getSearchQuery, setChildren, showTestPanel } from "./dom.js";
import { Graph } from "./graph.js";
import { getStepStatus, showTests } from "./tests.js";

const MIN_READABLE_SCALE = 0.6;
const MIN_PATH_SCALE = 0.35;

export class GraphViewer {
  /** @type {number[]} */ selectedIds = [];
  /** @type {PathStep[]} */ highlightedPath = [];
  /** @type {Set<string>} */ hiddenActions = new Set();
  shouldShowSelfLoops = true;
  /** While this is true, the next selected state is compared with the current one. */
  isComparing = false;
  nextMatchIndex = 0;

  /** @param {GraphSnapshot} snapshot @param {Pick<DetailActions, "expandState" | "addToScenario">} liveActions */
  constructor(snapshot, liveActions = {}) {
    this.graph = new Graph(snapshot);
    this.canvas = new GraphCanvas(this.graph, (item, shouldCompare) => this.selectItem(item, shouldCompare));
    /** @type {DetailActions} */
    this.detailActions = {
      ...liveActions,
      selectState: (stateId) => this.selectState(stateId),
      selectTransition: (transition) => this.selectTransitions([transition]),
    };
    document.title = getElement("title").textContent = snapshot.machine;
    getElement("graph-size").textContent = snapshot.size;
    document.body.classList.remove("diagram-mode");
    this.renderGroupOptions(snapshot.states[0]?.fields.map(([name]) => name) ?? []);
    getElement("search").oninput = () => this.updateHighlights();
    getElement("search").onkeydown = (event) => {
      if (event.key === "Enter") this.selectNextMatch();
    };
    getElement("canvas").onkeydown = (event) => {
      if (this.handleKey(event)) event.preventDefault();
    };
    if (snapshot.tests) showTestPanel();
    setChildren("details", renderHelp());
    this.renderFilters();
    this.renderGraph({ shouldFit: true });
    if (snapshot.tests) showTests(snapshot.tests, (result) => this.selectResult(result));
  }

  /** @param {GraphDelta} delta */
  applyDelta(delta) {
    this.graph.applyDelta(delta);
    this.renderFilters();
    this.renderGraph({ shouldFit: false });
  }

  /**
   * Offers `fieldNames` for grouping. The current choice stays if it is among them.
   * @param {string[]} fieldNames
   */
  renderGroupOptions(fieldNames) {
    const select = getElement("group");
    const groupField = fieldNames.includes(select.value) ? select.value : "";
    const options = fieldNames.map((name) => createHtml("option", {}, [name]));
    setChildren("group", [createHtml("option", { value: "" }, ["nothing"]), ...options]);
    select.value = groupField;
    select.onchange = () => this.renderGraph({ shouldFit: true });
  }

  renderFilters() {
    /** @param {string} name @param {boolean} checked @param {(isChecked: boolean) => unknown} onChange */
    const createCheckbox = (name, checked, onChange) => {
      const checkbox = Object.assign(document.createElement("input"), { type: "checkbox", checked });
      checkbox.onchange = () => {
        onChange(checkbox.checked);
        this.renderGraph({ shouldFit: true });
      };
      return createHtml("label", {}, [checkbox, ` ${name}`]);
    };
    const actions = [...new Set(this.graph.getTransitions().map((transition) => transition.action))];
    setChildren("actions", [
      createCheckbox("self-loops", this.shouldShowSelfLoops, (isChecked) => (this.shouldShowSelfLoops = isChecked)),
      ...actions.map((action) =>
        createCheckbox(action, !this.hiddenActions.has(action), (isChecked) =>
          isChecked ? this.hiddenActions.delete(action) : this.hiddenActions.add(action),
        ),
      ),
    ]);
  }

  /** @param {{shouldFit: boolean}} options */
  renderGraph({ shouldFit }) {
    const groupField = getElement("group").value;
    this.canvas.renderGraph(this.graph.buildDisplayGraph(groupField, this.hiddenActions, this.shouldShowSelfLoops));
    if (shouldFit) this.canvas.fitNodes(undefined, MIN_READABLE_SCALE);
    this.updateHighlights();
  }

  updateHighlights() {
    this.canvas.setHighlights(this.selectedIds, this.highlightedPath, getSearchQuery());
  }

  /** @param {GraphNode | GraphEdge} item @param {boolean} shouldCompare */
  selectItem(item, shouldCompare) {
    this.isComparing ||= shouldCompare;
    if ("transitions" in item) return this.selectTransitions(item.transitions);
    this.selectState(item.states[0].id);
    if (item.states.length > 1) setChildren("details", renderGroupDetails(item.states, this.detailActions));
  }

  /** @param {number} stateId */
  selectState(stateId) {
    this.selectedIds = this.isComparing && this.selectedIds.length > 0 ? [this.selectedIds[0], stateId] : [stateId];
    this.isComparing = false;
    const [first, second] = this.selectedIds.map((id) => this.graph.getState(id));
    const details = second
      ? renderComparison(first, second)
      : renderStateDetails(this.graph, first, this.detailActions);
    this.showDetails(details, stateId);
  }

  /** @param {Transition[]} transitions */
  selectTransitions(transitions) {
    this.selectedIds = [transitions[0].to];
    this.showDetails(renderTransitionDetails(this.graph, transitions, this.detailActions), transitions[0].to);
  }

  /**
   * Shows `details` in the side panel, and pans to the node of `stateId`.
   * @param {Child[]} details
   * @param {number} stateId
   */
  showDetails(details, stateId) {
    const hadFocus = getElement("details").contains(document.activeElement);
    setChildren("details", details);
    if (hadFocus) (getElement("details").querySelector("button") ?? getElement("canvas")).focus();
    const node = this.canvas.findNode(stateId);
    if (node) this.canvas.panIntoView(node);
    this.updateHighlights();
  }

  /** @param {TestResult} result */
  selectResult(result) {
    // A result that holds only its last steps cannot be followed from an initial state.
    const path = result.steps[0]?.step === 1 ? this.graph.followLabels(result.steps.map((step) => step.label)) : [];
    this.highlightPath(path, (stepIndex) => getStepStatus(result, result.steps[stepIndex]));
  }

  /** @param {Transition[]} path @param {(stepIndex: number) => string} getStatus */
  highlightPath(path, getStatus) {
    this.highlightedPath = path.map((transition, index) => ({
      transition,
      number: index + 1,
      status: getStatus(index),
    }));
    this.updateHighlights();
    const pathNodes = [...this.canvas.nodeElements]
      .filter(([, element]) => element.classList.contains("on-path"))
      .map(([node]) => node);
    this.canvas.fitNodes(pathNodes, MIN_PATH_SCALE);
  }

  selectNextMatch() {
    const matches = [...this.canvas.nodeElements, ...this.canvas.edgeElements]
      .filter(([, element]) => element.classList.contains("search-match"))
      .map(([item]) => item);
    if (matches.length > 0) this.selectItem(matches[this.nextMatchIndex++ % matches.length], false);
  }

  clearSelection() {
    this.selectedIds = [];
    this.highlightedPath = [];
    getElement("search").value = "";
    setChildren("details", renderHelp());
    this.updateHighlights();
  }

  /**
   * Runs the shortcut for the key of `event`, and returns whether there is one.
   * @param {KeyboardEvent} event
   */
  handleKey({ key, shiftKey, ctrlKey, metaKey }) {
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [0, 0];
    const stateId = this.selectedIds.at(-1);
    const node = stateId === undefined ? undefined : this.canvas.findNode(stateId);
    const moveSelection = () => {
      const next = node ? this.canvas.findNeighbour(node, dx, dy) : this.canvas.findNode(this.graph.initialIds[0]);
      if (next) this.selectItem(next, false);
    };
    /** @type {Record<string, () => unknown>} */
    const shortcuts = {
      "+": () => this.canvas.zoomBy(1.25),
      "=": () => this.canvas.zoomBy(1.25),
      "-": () => this.canvas.zoomBy(0.8),
      0: () => this.canvas.fitNodes(),
      c: () => (this.isComparing = true),
      Enter: () =>
        stateId !== undefined && this.graph.getState(stateId).open && this.detailActions.expandState
          ? this.detailActions.expandState(stateId)
          : getElement("details").querySelector("button")?.focus(),
    };
    if (dx !== 0 || dy !== 0) shortcuts[key] = shiftKey ? () => this.canvas.panBy(-80 * dx, -80 * dy) : moveSelection;
    if (ctrlKey || metaKey || !(key in shortcuts)) return false;
    shortcuts[key]();
    return true;
  }
}
