// Controls the page that `cordon view` serves. It requests all of its data from the server.

/** @import {GraphDelta, GraphSnapshot, TestReport, TestResult, Transition} from "./graph.js" */
/** @import {DiagramData} from "./picture.js" */
import { createHtml, getElement, setChildren, showTestPanel } from "./dom.js";
import { DiagramViewer } from "./picture.js";
import { showTests } from "./tests.js";
import { GraphViewer } from "./viewer.js";

const POLL_INTERVAL_MILLISECONDS = 300;

function getScenarioSteps() {
  return getElement("steps")
    .value.split("\n")
    .filter((line) => line.trim() !== "");
}

export class LiveSession {
  /** @type {GraphViewer | DiagramViewer | undefined} */ viewer;
  /** @type {TestResult[]} */ results = [];
  /** @type {TestResult | undefined} */ selectedResult;
  /** The server changes this stamp whenever a file of the project changes. */
  filesStamp = "";
  isRunning = false;

  /** @param {string} machine */
  constructor(machine) {
    this.machine = machine;
    for (const id of ["machine-form", "scenario", "controls"]) getElement(id).hidden = false;
    showTestPanel();
    getElement("title").hidden = true;
    getElement("machines").onchange = () => {
      getElement("behaviour").value = "";
      void this.openMachine(getElement("machines").value);
    };
    getElement("machine-form").onsubmit = (event) => {
      event.preventDefault();
      void this.openMachine(getElement("behaviour").value);
    };
    getElement("list").onclick = () => this.startRun({ dry: true });
    getElement("run").onclick = () => this.startRun({ test: this.selectedResult?.name });
    getElement("stop").onclick = () => this.sendRequest("stop");
    getElement("plan").onclick = () => this.planScenario();
    getElement("run-scenario").onclick = () => this.runScenario();
    getElement("save").onclick = () => this.saveScenario();
    void this.pollServer();
  }

  get graphViewer() {
    return this.viewer instanceof GraphViewer ? this.viewer : undefined;
  }

  /**
   * Posts `body` to `endpoint`, and returns the response. After an error, it displays the error and returns undefined.
   * @param {string} endpoint
   * @param {object} body
   * @returns {Promise<any>}
   */
  async sendRequest(endpoint, body = {}) {
    const response = await fetch(`/${endpoint}${location.search}`, {
      method: "POST",
      body: JSON.stringify({ machine: this.machine, ...body }),
    })
      .then((httpResponse) => httpResponse.json())
      .catch(() => ({ error: "cordon view is no longer running" }));
    if (response.machines) this.showMachines(response.machines);
    if (response.error || endpoint === "open" || endpoint === "plan")
      Object.assign(getElement("error"), { textContent: response.error, hidden: !response.error });
    return response.error ? undefined : response;
  }

  /** @param {string[]} names */
  showMachines(names) {
    const options = names.map((name) => createHtml("option", {}, [name]));
    setChildren("machines", options);
    getElement("machines").value = this.machine;
  }

  async pollServer() {
    // If a run starts after this request is sent, `status.running` may be false although that run has not finished.
    const wasRunning = this.isRunning;
    const status = await this.sendRequest("poll");
    if (status && status.stamp !== this.filesStamp) {
      this.filesStamp = status.stamp;
      await this.openMachine(this.machine);
      if (this.results.length > 0 && !this.isRunning)
        getElement("test-summary").textContent = "A file has changed since these results.";
    }
    if (status && !status.running && wasRunning && this.isRunning) this.finishRun(await this.sendRequest("results"));
    setTimeout(() => this.pollServer(), POLL_INTERVAL_MILLISECONDS);
  }

  /** @param {string} machine */
  async openMachine(machine) {
    const isSameMachine = machine === this.machine;
    this.machine = machine;
    /** @type {GraphSnapshot & Partial<DiagramData> | undefined} */ const snapshot = await this.sendRequest("open");
    if (!snapshot) return;
    getElement("machines").value = this.machine = snapshot.machine;
    const previousTransform = isSameMachine ? this.viewer?.canvas.transform : undefined;
    const { pictures } = snapshot;
    getElement("scenario").hidden = pictures !== undefined;
    this.viewer = pictures
      ? new DiagramViewer({ pictures })
      : new GraphViewer(snapshot, {
          expandState: (stateId) => this.expandState(stateId),
          addToScenario: (transition) => this.addToScenario(transition),
        });
    if (previousTransform) this.viewer.canvas.setTransform(previousTransform);
    if (!isSameMachine) this.finishRun({ states: [], transitions: [], results: [], total: "" });
  }

  /** @param {number} stateId */
  async expandState(stateId) {
    const delta = await this.sendRequest("expand", { id: stateId });
    if (delta) this.graphViewer?.applyDelta(delta);
    this.graphViewer?.selectState(stateId);
  }

  /**
   * Appends `transition` to the scenario. An empty scenario first gets a shortest path to the transition's source.
   * @param {Transition} transition
   */
  async addToScenario(transition) {
    const steps = getScenarioSteps();
    const path = steps.length > 0 ? [] : (this.graphViewer?.graph.findShortestPath(transition.from) ?? []);
    getElement("steps").value = [...steps, ...path.map(({ label }) => label), transition.label].join("\n");
    await this.planScenario();
    this.graphViewer?.selectState(transition.to);
  }

  /** Asks the server to insert the steps that the scenario lacks, and returns whether it succeeded. */
  async planScenario() {
    getElement("scenario-status").textContent = "";
    const plan = await this.sendRequest("plan", { steps: getScenarioSteps() });
    if (!plan || !this.graphViewer) return false;
    getElement("steps").value = plan.steps.join("\n");
    getElement("scenario-status").textContent = plan.note;
    this.graphViewer.applyDelta(plan);
    this.graphViewer.highlightPath(this.graphViewer.graph.followLabels(plan.steps), () => "planned");
    return true;
  }

  async runScenario() {
    if (await this.planScenario()) await this.startRun({ steps: getScenarioSteps() });
  }

  async saveScenario() {
    if (!(await this.planScenario())) return;
    const response = await this.sendRequest("save", { steps: getScenarioSteps() });
    getElement("scenario-status").textContent = response?.note ?? "";
  }

  /** @param {{dry?: boolean, test?: string, steps?: string[]}} request */
  async startRun(request) {
    if (!(await this.sendRequest("run", request))) return;
    if (!request.test) this.results = [];
    this.setRunning(true);
    getElement("test-summary").textContent = "running…";
  }

  /** @param {boolean} isRunning */
  setRunning(isRunning) {
    this.isRunning = isRunning;
    for (const id of ["list", "run", "run-scenario"]) getElement(id).disabled = isRunning;
    getElement("stop").disabled = !isRunning;
  }

  /**
   * Merges the results of `report` into the list, which keeps the latest result of each test.
   * An empty report clears the list.
   * @param {(GraphDelta & TestReport) | undefined} report
   */
  finishRun(report) {
    this.setRunning(false);
    this.selectResult(undefined);
    if (!report) {
      getElement("test-summary").textContent = "";
      return;
    }
    const resultsByName = new Map([...this.results, ...report.results].map((result) => [result.name, result]));
    this.results = report.results.length === 0 ? [] : [...resultsByName.values()];
    this.graphViewer?.applyDelta(report);
    showTests({ results: this.results, total: report.total }, (result) => this.selectResult(result));
  }

  /** @param {TestResult | undefined} result */
  selectResult(result) {
    // A result with `cord` is a shrunk failure. The suite has no test of its name, so it cannot be run alone.
    this.selectedResult = result?.cord || this.results.length === 1 ? undefined : result;
    getElement("run").textContent = this.selectedResult ? "Run this" : "Run all";
    if (result) this.viewer?.selectResult(result);
  }
}
