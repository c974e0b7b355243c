// Reads BPMN files, and converts them to the definition format of bpmn-engine.

import { readFileSync } from "node:fs";
import * as Elements from "bpmn-elements";
// @ts-expect-error: The package has no type declarations.
import { BpmnModdle } from "bpmn-moddle";
import { deserialize, TypeResolver } from "moddle-context-serializer";

/** @typedef {any} Element This is a node of bpmn-moddle's element tree. */

/** @type {(element: Element, type: string) => boolean} */
export const hasType = (element, type) => element.$instanceOf(`bpmn:${type}`);
/** @type {(nodes: Element[] | undefined, tag: string) => Element[]} */
const filterByTag = (nodes, tag) => (nodes ?? []).filter((node) => node.$type.endsWith(`:${tag}`));
/** @type {(element: Element, tag: string) => Element} */
export const findExtension = (element, tag) => filterByTag(element?.extensionElements?.values, tag)[0];
/** @type {(element: Element, name: string) => string | undefined} */
export const getAttribute = (element, name) =>
  Object.entries(element?.$attrs ?? {}).find(([key]) => key.endsWith(`:${name}`))?.[1];
/** @type {(element: Element) => Element} */
export const getEventDefinition = (element) => element.eventDefinitions?.[0];
/**
 * Returns the event's trigger type, such as "Timer", or "" if it has none.
 * @type {(element: Element) => string}
 */
export const getTrigger = (element) =>
  getEventDefinition(element)?.$type.slice("bpmn:".length, -"EventDefinition".length) ?? "";
/** @type {(event: Element) => string | undefined} */
export const getEventCode = (event) =>
  getEventDefinition(event)?.errorRef?.errorCode ?? getEventDefinition(event)?.escalationRef?.escalationCode;
/** @type {(call: Element) => string} */
export const getCalleeId = (call) => findExtension(call, "calledElement")?.processId ?? call.calledElement;
/** @type {(scope: Element) => Element[]} */
const getStartEvents = (scope) => filterByTag(scope.flowElements, "StartEvent");
/**
 * Returns the start events of the event sub-processes in `scope`.
 * @type {(scope: Element) => Element[]}
 */
export const getHandlerStartEvents = (scope) =>
  filterByTag(scope.flowElements, "SubProcess")
    .filter((candidate) => candidate.triggeredByEvent)
    .flatMap(getStartEvents);
/** @type {(activity: Element) => Element[]} */
export const getBoundaryEvents = (activity) =>
  filterByTag(activity.$parent.flowElements, "BoundaryEvent").filter(
    (candidate) => candidate.attachedToRef === activity,
  );
/** @type {(node: Element, end: "sourceRef" | "targetRef") => Element[]} */
export const getFlows = (node, end) =>
  filterByTag(node.$parent.flowElements, "SequenceFlow").filter((flow) => flow[end] === node);
/**
 * Wraps a bare variable name in `${}`, since some attributes of Camunda 7 accept either a name or an expression.
 * @type {(text: string) => string}
 */
const toJuelExpression = (text) => (text.includes("{") ? text : `\${${text}}`);

/** @param {Element} element @param {"in" | "out"} direction @returns {{target: string, source?: string}[]} */
export function getMappings(element, direction) {
  const parameters = filterByTag(findExtension(element, "inputOutput")?.$children, `${direction}putParameter`);
  const callMappings = filterByTag(element.extensionElements?.values, direction).filter(
    (candidate) => candidate.target,
  );
  return [
    ...filterByTag(findExtension(element, "ioMapping")?.$children, `${direction}put`).map(
      ({ target, source = "" }) => ({
        target,
        source,
      }),
    ),
    // Output scripts are skipped, because the job's result replaces them.
    ...parameters
      .filter((candidate) => direction === "in" || !filterByTag(candidate.$children, "script").length)
      .map((candidate) => ({
        target: candidate.name,
        source: candidate.$children?.length ? undefined : (candidate.$body ?? ""),
      })),
    ...callMappings.map((candidate) => ({
      target: candidate.target,
      source: candidate.sourceExpression ?? toJuelExpression(candidate.source ?? ""),
    })),
  ];
}

/**
 * Returns whether `call` passes all variables in `direction`.
 * @param {Element} call
 * @param {"in" | "out"} direction
 */
export function passesAllVariables(call, direction) {
  const calledElement = findExtension(call, "calledElement");
  if (!calledElement)
    return filterByTag(call.extensionElements?.values, direction).some((candidate) => candidate.variables);
  if (direction === "in") return calledElement.propagateAllParentVariables !== "false";
  return calledElement.propagateAllChildVariables !== "false" && getMappings(call, "out").length === 0;
}

/** @param {Element} activity */
export function getLoopSettings(activity) {
  const loop = activity.loopCharacteristics;
  const zeebe = findExtension(loop, "loopCharacteristics");
  const collection = getAttribute(loop, "collection");
  return {
    collection:
      zeebe?.inputCollection ?? (collection && toJuelExpression(collection)) ?? loop.loopCardinality?.body ?? "",
    elementVariable: zeebe?.inputElement ?? getAttribute(loop, "elementVariable"),
    outputCollection: zeebe?.outputCollection,
    outputElement: zeebe?.outputElement ?? "",
    firstLoopCounter: zeebe ? 1 : 0,
  };
}

/**
 * Returns the flows of the branches that end at `join`, or [] unless all are linear chains from one inclusive split.
 * @param {Element} join
 */
function getJoinBranchFlows(join) {
  const chains = getFlows(join, "targetRef").map((lastFlow) => {
    const chain = [lastFlow];
    for (let node; hasType((node = chain[0].sourceRef), "Activity") || hasType(node, "Event");) {
      const incomingFlows = getFlows(node, "targetRef");
      if (incomingFlows.length !== 1 || getFlows(node, "sourceRef").length !== 1 || getBoundaryEvents(node).length)
        break;
      chain.unshift(incomingFlows[0]);
    }
    return chain;
  });
  const [split, ...otherSplits] = new Set(chains.map(([firstFlow]) => firstFlow.sourceRef));
  return otherSplits.length === 0 && hasType(split, "InclusiveGateway") ? chains.flat() : [];
}

/** @type {(element: Element) => boolean} */
const isInclusiveJoin = (element) => hasType(element, "InclusiveGateway") && getFlows(element, "targetRef").length > 1;

/**
 * Returns the reason why bpmn-engine cannot run `element` as BPMN specifies, or undefined if it can.
 * @param {Element} element
 */
export function findUnsupportedReason(element) {
  const targets = getFlows(element, "sourceRef").map((flow) => flow.targetRef);
  if (["AdHocSubProcess", "Transaction", "ComplexGateway"].some((type) => hasType(element, type)))
    return `the adapter runs no ${element.$type}`;
  if (element.eventDefinitions?.length > 1) return "the adapter takes one trigger for an event";
  if (element.loopCharacteristics && hasType(element.loopCharacteristics, "StandardLoopCharacteristics"))
    return "the adapter runs no standard loop";
  if (getTrigger(element) === "Compensate") return "bpmn-engine does not wait for compensation handlers";
  if (getTrigger(element) === "Conditional" && !(hasType(element, "StartEvent") && hasType(element.$parent, "Process")))
    return "bpmn-engine does not watch variables";
  if (isInclusiveJoin(element) && getJoinBranchFlows(element).length === 0)
    return "bpmn-engine joins only plain branches of one inclusive split";
  if (!hasType(element, "ExclusiveGateway") && new Set(targets).size < targets.length)
    return "bpmn-engine takes only one of two flows to the same element";
}

/**
 * Returns the processes in `files` and all of their flow elements, keyed by id.
 * @param {string[]} files
 * @returns {Promise<Map<string, Element>>}
 */
export async function readElements(files) {
  const elements = new Map();
  /** @param {Element} element */
  function addElement(element) {
    // Different files may use the same id, but the engine requires unique ids.
    element.ownId = element.id;
    while (elements.has(element.id)) element.id += "$";
    elements.set(element.id, element);
    element.flowElements?.forEach(addElement);
  }
  for (const file of files) {
    const { rootElement } = await new BpmnModdle().fromXML(readFileSync(file, "utf8"));
    filterByTag(rootElement.rootElements, "Process").forEach(addElement);
  }
  return elements;
}

/** @type {any} */
const { Activity, ParallelGateway, SequenceFlow } = Elements;
/** @type {Record<string, (definition: any, context: any) => any>} */
const customElementTypes = {
  // The engine sends a "discard" down each flow that is not taken, and its parallel join counts it as a token.
  // That join therefore acts as an inclusive join, so discards are propagated only towards inclusive joins.
  InclusiveJoin: ParallelGateway,
  PlainFlow: function (definition, context) {
    return Object.assign(new SequenceFlow(definition, context), { discard() {} });
  },
  // The engine broadcasts the error of an end event, but propagates a failure up through scopes and calls.
  FailingEnd: function (definition, context) {
    class FailureBehaviour {
      execute() {
        throw Object.assign(new Error(definition.id), { code: definition.behaviour.code });
      }
    }
    return new Activity(FailureBehaviour, definition, context);
  },
};

/**
 * Returns the engine's element type for `node`. Every node that waits for Cordon becomes a user task.
 * @param {Element} node
 * @param {(call: Element) => boolean} isStub
 */
function getEngineType(node, isStub) {
  const isFeel = findExtension(node, "script");
  const isSentByJob =
    hasType(node, "ThrowEvent") &&
    (findExtension(node, "taskDefinition") ||
      ["topic", "class", "expression", "delegateExpression"].some((name) =>
        getAttribute(getEventDefinition(node), name),
      ));
  if (findUnsupportedReason(node) || isSentByJob || (hasType(node, "CallActivity") && isStub(node)))
    return "bpmn:UserTask";
  if (hasType(node, "Task"))
    return isFeel || node.$type === "bpmn:Task" || hasType(node, "ManualTask") ? "bpmn:Task" : "bpmn:UserTask";
  if (hasType(node, "StartEvent") || getTrigger(node) === "Link") return "bpmn:Task";
  if (
    hasType(node, "EndEvent") &&
    getTrigger(node) === "Error" &&
    !getHandlerStartEvents(node.$parent).some(
      (start) => getTrigger(start) === "Error" && getEventCode(start) === getEventCode(node),
    )
  )
    return "bpmn:FailingEnd";
  return isInclusiveJoin(node) ? "bpmn:InclusiveJoin" : node.$type;
}

/**
 * Builds the definition that bpmn-engine runs. Ids that begin with "$" are generated, and are not in the diagram.
 * @param {Map<string, Element>} elements
 * @param {Element[]} startElements The process instance starts at these elements.
 * @param {(call: Element) => boolean} isStub
 * @param {Record<"condition" | "collection" | "isComplete", (element: Element, content: any) => unknown>} evaluators
 */
export function buildEngineDefinition(elements, startElements, isStub, evaluators) {
  /** @type {Record<string, any[]>} */
  const { processes = [], activities = [], sequenceFlows = [] } = {};
  const allElements = [...elements.values()];
  const joinBranchFlows = new Set(allElements.filter(isInclusiveJoin).flatMap(getJoinBranchFlows));
  /** @type {(scope: Element) => object} */
  const toParentReference = (scope) => ({ id: scope.id, type: scope.$type });
  /** @type {(id: string, sourceId: string, target: Element, extraFields?: object) => unknown} */
  const addFlow = (id, sourceId, target, extraFields) =>
    sequenceFlows.push({
      id,
      type: "bpmn:PlainFlow",
      parent: toParentReference(target.$parent),
      sourceId,
      targetId: target.id,
      ...extraFields,
    });

  /**
   * Returns the engine's definitions for `event`. Timers and signals become messages that Cordon sends.
   * @param {Element} event
   */
  function buildEventDefinitions(event) {
    const trigger = getTrigger(event);
    const code = getEventCode(event);
    if (trigger === "Terminate") return [{ type: "bpmn:TerminateEventDefinition" }];
    if (trigger !== "Error" && trigger !== "Escalation")
      return hasType(event, "CatchEvent") ? [{ type: "bpmn:MessageEventDefinition" }] : undefined;
    const reference = code ? { id: `$${trigger}${code}` } : undefined;
    if (reference)
      activities.push({ ...reference, type: `bpmn:${trigger}`, parent: {}, behaviour: { errorCode: code } });
    return [{ type: `bpmn:${trigger}EventDefinition`, behaviour: { errorRef: reference, escalationRef: reference } }];
  }

  /**
   * Adds `node` and the nodes reachable from it. The engine would start any other node that has no incoming flow.
   * @param {Element} node
   */
  function addElement(node) {
    if (activities.some(({ id }) => id === node.id)) return;
    const { id, $parent: scope, loopCharacteristics: loop, triggeredByEvent, cancelActivity } = node;
    const isUnsupported = findUnsupportedReason(node) !== undefined;
    /** @type {Record<string, unknown>} */
    const behaviour = {
      triggeredByEvent,
      cancelActivity,
      attachedTo: node.attachedToRef,
      calledElement: getCalleeId(node),
      code: getEventCode(node),
    };
    behaviour.eventDefinitions = buildEventDefinitions(node);
    behaviour.loopCharacteristics =
      loop && !isUnsupported
        ? {
            type: loop.$type,
            behaviour: {
              isSequential: loop.isSequential,
              collection: evaluators.collection.bind(null, node),
              completionCondition: loop.completionCondition && evaluators.isComplete.bind(null, node),
            },
          }
        : undefined;
    activities.push({ id, type: getEngineType(node, isStub), parent: toParentReference(scope), behaviour });
    if (hasType(node, "SubProcess") && !isUnsupported) addScope(node);
    getBoundaryEvents(node)
      .filter((event) => getTrigger(event) !== "Compensate")
      .forEach(addElement);
    for (const flow of getFlows(node, "sourceRef")) {
      const conditionExpression = flow.conditionExpression?.body && { body: evaluators.condition.bind(null, flow) };
      addFlow(flow.id, id, flow.targetRef, {
        isDefault: node.default === flow,
        behaviour: { conditionExpression },
        ...(joinBranchFlows.has(flow) && { type: flow.$type }),
      });
      addElement(flow.targetRef);
    }
    // Links become flows, since the engine's link event catches only once and blocks its scope until then.
    if (getTrigger(node) !== "Link" || !hasType(node, "ThrowEvent")) return;
    for (const catchEvent of filterByTag(scope.flowElements, "IntermediateCatchEvent")) {
      if (getTrigger(catchEvent) !== "Link" || getEventDefinition(catchEvent).name !== getEventDefinition(node).name)
        continue;
      addFlow(`$link${id}`, id, catchEvent);
      addElement(catchEvent);
    }
  }

  /** @param {Element} scope */
  function addScope(scope) {
    const starts = getStartEvents(scope);
    if (scope === startElements[0].$parent) {
      activities.push({ id: "$start", type: "bpmn:Task", parent: toParentReference(scope), behaviour: {} });
      startElements.forEach((startElement, index) => addFlow(`$start${index}`, "$start", startElement));
      startElements.forEach(addElement);
    } else if (starts.length > 0) {
      starts.filter((start) => starts.length === 1 || !getTrigger(start)).forEach(addElement);
    } else {
      for (const node of scope.flowElements ?? []) {
        const canStart = (hasType(node, "Activity") || hasType(node, "Gateway")) && !node.isForCompensation;
        if (canStart && getFlows(node, "targetRef").length === 0) addElement(node);
      }
    }
    for (const start of getHandlerStartEvents(scope)) addElement(start.$parent);
  }

  for (const process of filterByTag(allElements, "Process")) {
    processes.push({
      ...toParentReference(process),
      parent: { id: "$all" },
      behaviour: { isExecutable: process === startElements[0].$parent },
    });
    addScope(process);
  }
  const definition = { id: "$all", type: "bpmn:Definitions" };
  /** @type {any} */
  const serializedContext = {
    definition,
    processes,
    activities,
    sequenceFlows,
    associations: [],
    dataObjects: [],
    messageFlows: [],
  };
  return deserialize(serializedContext, TypeResolver({ ...Elements, ...customElementTypes }));
}
