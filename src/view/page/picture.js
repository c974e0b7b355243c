// Displays a BPMN diagram that Cordon has rendered as SVG, and numbers the steps of a test on it.
// Each element of the diagram has the class `place`, and its id in `data-place`. A step's `places` lists such ids.

/** @import {TestReport, TestResult} from "./graph.js" */
import { createHtml, createRow, createSvg, createTable } from "./dom.js";
import { getElement, getSearchQuery, setChildren, showTestPanel } from "./dom.js";
import { getStepStatus, showTests } from "./tests.js";
import { Viewport } from "./viewport.js";

/** @typedef {{pictures: Record<string, string>, tests?: TestReport}} DiagramData `pictures` maps names to SVG text. */

const STEP_STATUSES = ["planned", "passed", "mocked", "failed"];

/**
 * Appends a badge with `stepNumbers` at the top right corner of `element`.
 * @param {SVGGraphicsElement} element
 * @param {number[]} stepNumbers
 */
function appendBadge(element, stepNumbers) {
  const bounds = /** @type {SVGGraphicsElement | null} */ (element.querySelector(".outline, .way"))?.getBBox();
  if (!bounds) return;
  const text = stepNumbers.slice(0, 4).join() + (stepNumbers.length > 4 ? "…" : "");
  const width = 11 + 7 * text.length;
  element.append(
    createSvg("g", { class: "badge", transform: `translate(${bounds.x + bounds.width - 4} ${bounds.y})` }, [
      createSvg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 9 }),
      createSvg("text", { y: 4 }, [text]),
    ]),
  );
}

export class DiagramViewer {
  canvas = new Viewport();
  diagramName = "";
  /** @type {Map<string, SVGGraphicsElement>} */ elementsById = new Map();
  /** @type {TestResult | undefined} */ selectedResult;

  /** @param {DiagramData} data */
  constructor({ pictures, tests }) {
    this.svgByName = pictures;
    document.body.classList.add("diagram-mode");
    if (tests) showTestPanel();
    getElement("search").oninput = () => this.highlightMatches();
    getElement("canvas").onkeydown = (event) => {
      if (this.handleKey(event.key)) event.preventDefault();
    };
    this.renderDiagram(Object.keys(pictures)[0]);
    if (tests) showTests(tests, (result) => this.selectResult(result));
  }

  /** @param {string} name */
  renderDiagram(name) {
    this.diagramName = document.title = getElement("title").textContent = name;
    getElement("graph-size").textContent = "";
    const svgRoot = new DOMParser().parseFromString(this.svgByName[name], "image/svg+xml").documentElement;
    setChildren("scene", [...svgRoot.children]);
    getElement("scene").classList.remove("dimmed");
    const elements = /** @type {SVGGraphicsElement[]} */ ([...getElement("scene").querySelectorAll(".place")]);
    this.elementsById = new Map(elements.map((element) => [element.dataset.place ?? "", element]));
    for (const element of elements) {
      element.onclick = () => {
        if (!this.canvas.wasDragged) this.showElementDetails(element);
      };
    }
    setChildren("details", [
      createHtml("p", { class: "hint" }, [
        "Choose a test to see its steps, or a part of the picture. Drag to pan, and scroll to zoom.",
      ]),
    ]);
    this.fitDiagram();
  }

  fitDiagram() {
    const { x, y, width, height } = /** @type {SVGGraphicsElement} */ (document.querySelector("#scene")).getBBox();
    const { clientWidth, clientHeight } = getElement("canvas");
    const scale = Math.min(clientWidth / (width + 60), clientHeight / (height + 60), 1.3);
    this.canvas.centreOn(x + width / 2, y + height / 2, scale);
  }

  /** @param {SVGGraphicsElement} element */
  showElementDetails(element) {
    const [title, ...lines] = (element.querySelector("title")?.textContent ?? "").split("\n");
    const stepRows = (this.selectedResult?.steps ?? [])
      .filter((step) => step.places?.includes(element.dataset.place ?? ""))
      .map((step) => createRow([`${step.step}`, [`${step.action} ${step.in}`, ...step.changed].join("; ")]));
    setChildren("details", [
      createHtml("h3", {}, [title]),
      ...lines.map((line) => createHtml("pre", {}, [line])),
      createTable([], stepRows),
    ]);
  }

  highlightMatches() {
    const query = getSearchQuery();
    for (const element of this.elementsById.values()) {
      const isMatch = query !== "" && (element.textContent ?? "").toLowerCase().includes(query);
      element.classList.toggle("search-match", isMatch);
    }
  }

  clearSelection() {
    this.selectedResult = undefined;
    getElement("search").value = "";
    for (const badge of getElement("scene").querySelectorAll(".badge")) badge.remove();
    for (const element of this.elementsById.values()) element.classList.remove("search-match", ...STEP_STATUSES);
    getElement("scene").classList.remove("has-result");
  }

  /**
   * Colours every element that a step of `result` passed, and puts the step's number on the first of them.
   * @param {TestResult} result
   */
  selectResult(result) {
    const { machine } = result;
    if (machine && machine !== this.diagramName && machine in this.svgByName) this.renderDiagram(machine);
    this.clearSelection();
    this.selectedResult = result;
    getElement("scene").classList.add("has-result");
    const steps = result.steps.filter((step) => step.places?.length);
    // A failed assertion has no element, so it is shown on the last element that the test passed.
    const failedAssertion = result.steps.find((step) => step.failed && !step.places?.length);
    if (failedAssertion) steps.push({ ...failedAssertion, places: steps.at(-1)?.places?.slice(-1) ?? [] });
    for (const step of steps) {
      for (const [index, id] of (step.places ?? []).entries()) {
        // A mock replaces only the first element of a step.
        const status = getStepStatus(result, { ...step, mocked: step.mocked && index === 0 });
        this.elementsById.get(id)?.classList.add(status);
      }
    }
    for (const [id, elementSteps] of Map.groupBy(steps, (step) => step.places?.[0] ?? "")) {
      const element = this.elementsById.get(id);
      const stepNumbers = elementSteps.map((step) => step.step);
      if (element) appendBadge(element, stepNumbers);
    }
  }

  /**
   * Runs the shortcut for `key`, and returns whether it is an arrow key, whose default action must be prevented.
   * @param {string} key
   */
  handleKey(key) {
    const [dx, dy] = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[key] ?? [0, 0];
    const zoomFactor = { "+": 1.25, "=": 1.25, "-": 0.8 }[key];
    if (key === "0") this.fitDiagram();
    if (zoomFactor) this.canvas.zoomBy(zoomFactor);
    this.canvas.panBy(dx, dy);
    return dx !== 0 || dy !== 0;
  }
}
