// Renders the side panel for the selected state, group of states or transitions.

/** @import {Graph, State, Transition} from "./graph.js" */
/** @import {Child} from "./dom.js" */
import { createButton, createHtml, createRow, createTable } from "./dom.js";

/**
 * @typedef {object} DetailActions Only the live page supplies `expandState` and `addToScenario`.
 * @property {(stateId: number) => void} selectState
 * @property {(transition: Transition) => void} selectTransition
 * @property {(stateId: number) => void} [expandState]
 * @property {(transition: Transition) => void} [addToScenario]
 */

const MAX_LIST_LENGTH = 200;

/** @param {string} title @param {HTMLElement[]} items */
function renderList(title, items) {
  if (items.length === 0) return [];
  const omittedCount = items.length - MAX_LIST_LENGTH;
  return [
    createHtml("h2", {}, [title]),
    ...items.slice(0, MAX_LIST_LENGTH),
    omittedCount > 0 && createHtml("p", { class: "hint" }, [`and ${omittedCount} more`]),
  ];
}

/** @param {State} left @param {State} right @param {string[]} headers @param {boolean} shouldShowEqualFields */
function renderStateDiff(left, right, headers, shouldShowEqualFields) {
  const rows = left.fields
    .map(([name, value], index) => [name, value, right.fields[index][1]])
    .filter(([, leftValue, rightValue]) => shouldShowEqualFields || leftValue !== rightValue)
    .map((values) => createRow(values, shouldShowEqualFields && values[1] !== values[2] ? "different" : ""));
  if (rows.length === 0) return createHtml("p", { class: "hint" }, ["No data differs."]);
  return createTable(["", ...headers], rows);
}

/** @param {Graph} graph @param {State} state @param {DetailActions} actions @returns {Child[]} */
export function renderStateDetails(graph, state, { selectTransition, expandState }) {
  const tags = [state.accepting && "accepts", state.hot && "hot", state.open && "has more steps"];
  const fieldRows = state.fields.map((field) => createRow(field));
  const pathButtons = graph
    .findShortestPath(state.id)
    .map((transition, index) =>
      createButton([`${index + 1}. ${transition.label}`], () => selectTransition(transition)),
    );
  const outgoingButtons = graph
    .getOutgoing(state.id)
    .map((transition) => createButton([`${transition.label} → S${transition.to}`], () => selectTransition(transition)));
  return [
    createHtml("h3", {}, [`S${state.id}`, ...tags.map((tag) => tag && createHtml("span", { class: "tag" }, [tag]))]),
    state.error && createHtml("p", { class: "failed" }, [state.error]),
    createTable([], fieldRows),
    state.open && expandState && createHtml("p", {}, [createButton(["Expand"], () => expandState(state.id), "")]),
    ...renderList("A shortest trace", pathButtons),
    ...renderList("Steps from here", outgoingButtons),
  ];
}

/** @param {State} left @param {State} right @returns {Child[]} */
export function renderComparison(left, right) {
  const names = [`S${left.id}`, `S${right.id}`];
  return [createHtml("h3", {}, [names.join(" and ")]), renderStateDiff(left, right, names, true)];
}

/** @param {State[]} states @param {DetailActions} actions @returns {Child[]} */
export function renderGroupDetails(states, { selectState }) {
  const buttons = states.map(({ id, fields }) =>
    createButton([`S${id}: ${fields.map(([, value]) => value).join(", ")}`], () => selectState(id)),
  );
  return renderList(`${states.length} states`, buttons);
}

/** @param {Graph} graph @param {Transition[]} transitions @param {DetailActions} actions @returns {Child[]} */
export function renderTransitionDetails(graph, transitions, { selectState, selectTransition, addToScenario }) {
  if (transitions.length > 1) {
    const buttons = transitions.map((transition) =>
      createButton([`S${transition.from} ${transition.label} → S${transition.to}`], () => selectTransition(transition)),
    );
    return renderList(`${transitions.length} steps`, buttons);
  }
  const [transition] = transitions;
  const { from, to, label, threads } = transition;
  return [
    createHtml("h3", {}, [label]),
    threads && createHtml("p", { class: "hint" }, [`Requested by ${threads.join(", ")}`]),
    createHtml("p", {}, [
      createButton([`S${from}`], () => selectState(from), ""),
      " → ",
      createButton([`S${to}`], () => selectState(to), ""),
      " ",
      addToScenario && createButton(["Add to scenario"], () => addToScenario(transition), ""),
    ]),
    createHtml("h2", {}, ["What changed"]),
    renderStateDiff(graph.getState(from), graph.getState(to), ["before", "after"], false),
  ];
}

/** @returns {Child[]} */
export function renderHelp() {
  const shortcutRows = [
    ["arrows", "move between states"],
    ["shift, arrows", "pan"],
    ["+ − 0", "zoom in, out, to fit"],
    ["c", "compare with the next state chosen; or shift-click"],
    ["enter", "expand, or go to the details"],
    ["/", "search"],
    ["t", "light or dark"],
    ["esc", "clear"],
  ].map((shortcut) => createRow(shortcut));
  return [
    createHtml("p", { class: "hint" }, ["Choose a state or a step. Drag to pan, and scroll to zoom."]),
    createHtml("h2", {}, ["Keys"]),
    createTable([], shortcutRows),
  ];
}
