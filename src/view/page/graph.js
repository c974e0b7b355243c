// Declares the JSON that Cordon sends, and queries the state graph in it.

/**
 * @typedef {{id: number, fields: [string, string][], accepting: boolean, open: boolean, hot?: boolean,
 *            error?: string}} State `open` is true if the page lacks some of the state's transitions.
 * @typedef {{from: number, to: number, label: string, action: string, threads?: string[]}} Transition
 * @typedef {{step: number, label: string, action: string, in: string, out: string, changed: string[],
 *            expected?: string, mocked?: boolean, failed?: boolean, places?: string[]}} TestStep
 * @typedef {{name: string, verdict: string, message?: string, output?: string, cord?: string, machine?: string,
 *            steps: TestStep[]}} TestResult
 * @typedef {{results: TestResult[], total: string}} TestReport
 * @typedef {{states: State[], transitions: Transition[]}} GraphDelta
 * @typedef {GraphDelta & {machine: string, size: string, initial: number[], tests?: TestReport}} GraphSnapshot
 * @typedef {{key: string, states: State[], lines: string[]}} GraphNode A node displays one state or a group of states.
 * @typedef {{from: GraphNode, to: GraphNode, transitions: Transition[]}} GraphEdge
 * @typedef {{nodes: GraphNode[], edges: GraphEdge[], initialNodes: GraphNode[]}} DisplayGraph
 */

export class Graph {
  /** @type {Map<number, State>} */ states = new Map();
  /** @type {Map<number, Transition[]>} */ transitionsBySource = new Map();

  /** @param {GraphSnapshot} snapshot */
  constructor(snapshot) {
    this.initialIds = snapshot.initial;
    this.applyDelta(snapshot);
  }

  /**
   * Adds the states and transitions of `delta`. A state replaces an earlier one with the same id, as after expansion.
   * @param {GraphDelta} delta
   */
  applyDelta(delta) {
    for (const state of delta.states) this.states.set(state.id, state);
    for (const transition of delta.transitions) {
      if (!this.transitionsBySource.has(transition.from)) this.transitionsBySource.set(transition.from, []);
      this.getOutgoing(transition.from).push(transition);
    }
  }

  /** @param {number} stateId */
  getState(stateId) {
    return /** @type {State} */ (this.states.get(stateId));
  }

  /** @param {number} stateId */
  getOutgoing(stateId) {
    return this.transitionsBySource.get(stateId) ?? [];
  }

  getTransitions() {
    return [...this.transitionsBySource.values()].flat();
  }

  /**
   * Returns a shortest path from an initial state to `targetId`, among the transitions that the page has received.
   * @param {number} targetId
   * @returns {Transition[]}
   */
  findShortestPath(targetId) {
    /** @type {Map<number, Transition | null>} */
    const parents = new Map(this.initialIds.map((stateId) => [stateId, null]));
    for (const stateId of parents.keys()) {
      for (const transition of this.getOutgoing(stateId)) {
        if (!parents.has(transition.to)) parents.set(transition.to, transition);
      }
    }
    const path = [];
    for (let parent = parents.get(targetId); parent; parent = parents.get(parent.from)) path.push(parent);
    return path.reverse();
  }

  /**
   * Returns a path from an initial state that matches the longest possible prefix of `labels`.
   * @param {string[]} labels
   * @returns {Transition[]}
   */
  followLabels(labels) {
    /** @typedef {{transition: Transition, previous: PathLink} | null} PathLink */
    /** @type {Map<number, PathLink>} */
    let frontier = new Map(this.initialIds.map((stateId) => [stateId, null]));
    for (const label of labels) {
      const links = [...frontier].flatMap(([stateId, previous]) =>
        this.getOutgoing(stateId)
          .filter((transition) => transition.label === label)
          .map((transition) => ({ transition, previous })),
      );
      if (links.length === 0) break;
      frontier = new Map(links.map((link) => [link.transition.to, link]));
    }
    const path = [];
    for (let [link] = frontier.values(); link; link = link.previous) path.push(link.transition);
    return path.reverse();
  }

  /**
   * Merges states that have equal values of `groupField` into one node, and parallel transitions into one edge.
   * If `groupField` is empty, each state is a node.
   * @param {string} groupField
   * @param {Set<string>} hiddenActions
   * @param {boolean} shouldShowSelfLoops
   * @returns {DisplayGraph}
   */
  buildDisplayGraph(groupField, hiddenActions, shouldShowSelfLoops) {
    /** @type {Map<string, GraphNode>} */ const nodes = new Map();
    /** @type {Map<number, GraphNode>} */ const nodesByState = new Map();
    for (const state of this.states.values()) {
      const lines = state.fields
        .filter(([name]) => !groupField || name === groupField)
        .map(([name, value]) => `${name} = ${value}`);
      const key = groupField ? lines.join() : `S${state.id}`;
      const node = nodes.get(key) ?? { key, states: [], lines };
      node.states.push(state);
      nodes.set(key, node);
      nodesByState.set(state.id, node);
    }
    /** @type {Map<string, GraphEdge>} */ const edges = new Map();
    for (const transition of this.getTransitions()) {
      const from = /** @type {GraphNode} */ (nodesByState.get(transition.from));
      const to = /** @type {GraphNode} */ (nodesByState.get(transition.to));
      if (hiddenActions.has(transition.action) || (from === to && !shouldShowSelfLoops)) continue;
      const key = `${from.states[0].id} ${to.states[0].id}`;
      const edge = edges.get(key) ?? { from, to, transitions: [] };
      edge.transitions.push(transition);
      edges.set(key, edge);
    }
    return {
      nodes: [...nodes.values()],
      edges: [...edges.values()],
      initialNodes: this.initialIds.flatMap((stateId) => nodesByState.get(stateId) ?? []),
    };
  }
}
