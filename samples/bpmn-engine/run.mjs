// Observes bpmn-engine while it runs the process instances of one test case.
// This module also stores their variables, because the engine has no variable scopes.

import { TimerEventDefinition } from "bpmn-elements";
import { Engine } from "bpmn-engine";
import {
  getAttribute,
  getBoundaryEvents,
  getCalleeId,
  getEventCode,
  getEventDefinition,
  buildEngineDefinition,
  findExtension,
  getFlows,
  getHandlerStartEvents,
  hasType,
  getLoopSettings,
  getMappings,
  passesAllVariables,
  readElements,
  findUnsupportedReason,
  getTrigger,
} from "./diagram.mjs";
import { evaluateCondition, Incident, unknownValue, evaluateExpression } from "./expressions.mjs";

/** @import { Element } from "./diagram.mjs" */
/** @import { Variables } from "./expressions.mjs" */
/**
 * @typedef {object} Token A token represents one execution of an element.
 * @property {Element} element
 * @property {Token | undefined} parent This is the enclosing scope, or the call activity for a called process.
 * @property {number} instance
 * @property {Variables} variables
 * @property {boolean} isOpen
 * @property {boolean} [isBody] The token is the parent of the instances of a multi-instance activity.
 * @property {boolean} [isActive] The token's activation has been reported to Cordon.
 * @property {boolean} [isInterrupted] An event sub-process has interrupted the token.
 * @property {any} [activity] This is the engine's activity object.
 * @typedef {{token: Token, details: object, remainingCount: number,
 *   send: (type: string, content?: object) => void}} WaitState
 */

/**
 * Returns `token` and the scopes whose variables are visible to it, innermost first.
 * @type {(token?: Token) => Token[]}
 */
const getScopeChain = (token) =>
  !token ? [] : [token, ...(hasType(token.element, "Process") ? [] : getScopeChain(token.parent))];
/** @type {(token: Token) => Variables} */
const getVisibleVariables = (token) =>
  Object.assign(
    {},
    ...getScopeChain(token)
      .map((scope) => scope.variables)
      .reverse(),
  );
/** @type {(element: Element) => boolean} */
const isErrorOrEscalation = (element) => ["Error", "Escalation"].includes(getTrigger(element));
/**
 * Returns the flow from an event-based gateway to `element`, if there is one.
 * @type {(element: Element) => Element}
 */
const findEventGatewayFlow = (element) =>
  getFlows(element, "targetRef").find((flow) => hasType(flow.sourceRef, "EventBasedGateway"));

export class TestRun {
  /** @type {Map<string, Token>} The keys are the engine's execution ids. */
  #tokens = new Map();
  /** @type {Map<number, WaitState>} */
  #waits = new Map();
  /** @type {object[]} */
  #events = [];
  /** @type {(() => void)[]} These actions run when the engine is idle. */
  #deferredActions = [];
  /** @type {{from: Token, to: Element, variables: Variables} | undefined} Holds an uncaught error or escalation. */
  #pendingThrow;
  /** @type {Map<Element, Variables>} Holds the variables for start events that are about to run. */
  #startPayloads = new Map();
  #handleCount = 0;
  #instanceCount = 0;
  #hasStopped = false;

  /**
   * @param {{files: string[], stubs: string[]}} deployment
   * @param {string} id
   * @param {string[]} elementIds
   * @param {Variables} variables
   */
  async startProcess({ files, stubs }, id, elementIds, variables) {
    const elements = await readElements(files);
    const process = elements.get(id);
    const startElements = elementIds.map((elementId) =>
      process.flowElements.find((/** @type {Element} */ candidate) => candidate.ownId === elementId),
    );
    if (startElements.includes(undefined))
      return this.#stopWithError({ element: process }, new Error("bpmn-engine cannot start within a sub-process"));
    const isPayload = hasType(startElements[0], "StartEvent") && getTrigger(startElements[0]) !== "";
    if (isPayload) this.#startPayloads.set(startElements[0], variables);

    /** @type {(call: Element) => boolean} */
    const isStub = (call) =>
      stubs.includes(call.ownId) ||
      stubs.includes(getCalleeId(call)) ||
      !elements.has(getCalleeId(call)) ||
      getCalleeId(call) === id;
    const sourceContext = buildEngineDefinition(elements, startElements, isStub, {
      condition: (flow, { executionId }) =>
        this.#runGuarded(this.#getToken(executionId), (token) =>
          evaluateCondition(flow.conditionExpression, getVisibleVariables(token)),
        ),
      collection: (_, { executionId }) =>
        this.#runGuarded(this.#getToken(executionId), (body) => this.#evaluateCollection(body)) ?? [],
      isComplete: (_, { executionId }) =>
        this.#runGuarded(this.#getToken(executionId), (token) => this.#isLoopComplete(token)),
    });
    /** @type {any} */
    const options = {
      sourceContext,
      scripts: { register() {}, getScript() {} },
      settings: { batchSize: Infinity },
      expressions: {
        resolveExpression: (/** @type {any} */ expression, /** @type {any} */ { content }) =>
          typeof expression === "function" ? expression(content) : expression,
      },
      extensions: {
        watch: (/** @type {any} */ activity) => this.#observeActivity(activity, elements, isPayload ? {} : variables),
      },
    };
    const engine = new Engine(options);
    engine.on("error", (error) => this.#stopWithError({ element: process }, error));
    await engine.execute();
  }

  /** @param {number} handle @param {Variables} variables */
  resumeWait(handle, variables) {
    const wait = this.#waits.get(handle);
    if (!wait) return;
    const { token } = wait;
    if (--wait.remainingCount === 0) this.#waits.delete(handle);
    this.#runGuarded(token, ({ element }) => {
      if (isErrorOrEscalation(element)) this.#pendingThrow = { from: token, to: element, variables };
      else if (hasType(element, "StartEvent")) this.#startPayloads.set(element, variables);
      else this.#receiveVariables(token, variables);
      // The engine arms a boundary event again only on an `execute.repeat` message.
      if (wait.remainingCount > 0 && hasType(element, "BoundaryEvent"))
        token.activity.broker.publish("execution", "execute.repeat", {});
      wait.send("signal");
    });
  }

  /** @param {number} handle @param {string} code @param {Variables} variables */
  raiseError(handle, code, variables) {
    const wait = this.#waits.get(handle);
    if (!wait) return;
    this.#runGuarded(wait.token, (token) => {
      this.#expectCatch(token, "Error", code, variables);
      wait.send("error", { code });
    });
  }

  /** @param {number} instance @param {string} id @param {Variables} variables @param {boolean} isLocal */
  assignVariables(instance, id, variables, isLocal) {
    const token = this.#getOpenTokens().find(
      (candidate) => candidate.instance === instance && candidate.element.ownId === id,
    );
    if (!token) throw new Error(`${id} is not active`);
    this.#writeVariables(token, variables, isLocal);
  }

  /** Returns the events recorded since the last report, and the current wait states. */
  takeReport() {
    while (this.#deferredActions.length > 0) this.#deferredActions.shift()?.();
    if (this.#pendingThrow)
      this.#stopWithError(
        this.#pendingThrow.from,
        new Error(`bpmn-engine did not take it to ${this.#pendingThrow.to.id}`),
      );
    for (const token of this.#getOpenTokens()) {
      if (token.activity?.broker.getQueue("inbound-q").messageCount > 0)
        this.#stopWithError(token, new Error("bpmn-engine lets only one token into an element at a time"));
    }
    const waiting = [...this.#waits].map(([handle, { token, details }]) => ({
      handle,
      element: token.element.ownId,
      instance: token.instance,
      ...details,
    }));
    return { events: this.#events.splice(0), waiting: this.#hasStopped ? [] : waiting };
  }

  /**
   * Subscribes to the events of `activity`, which is one of the engine's activities or processes.
   * @param {any} activity
   * @param {Map<string, Element>} elements
   * @param {Variables} initialVariables
   */
  #observeActivity(activity, elements, initialVariables) {
    const element = elements.get(activity.id);
    if (!element) return;
    /** @type {(exchange: string, key: string, callback: (content: any) => void, broker?: any) => void} */
    const subscribe = (exchange, key, callback, broker = activity.broker) =>
      broker.subscribeTmp(
        exchange,
        key,
        (/** @type {string} */ _, /** @type {any} */ { content }) =>
          content.id === broker.owner.id && callback(content),
        { noAck: true, priority: 1000 },
      );
    /** @type {(exchange: string, key: string, callback: (token: Token, content: any) => void) => void} */
    const subscribeToToken = (exchange, key, callback) =>
      subscribe(exchange, key, (content) => {
        const token = this.#tokens.get(content.executionId);
        if (token?.isOpen) this.#runGuarded(token, () => callback(token, content));
      });
    subscribeToToken("event", "*.leave", (token) => this.#closeToken(token, "terminated"));
    subscribeToToken("api", "*.discard.*", (token) => this.#closeToken(token, "terminated"));
    subscribeToToken("event", "*.stop", (token) => this.#closeToken(token, "terminated"));

    if (hasType(element, "Process")) {
      subscribe("event", "process.enter", ({ executionId, inbound }) => {
        const call = this.#tokens.get(inbound?.[0].executionId);
        this.#runGuarded(this.#addToken(executionId, element, call), (token) => {
          this.#activateToken(token);
          this.#writeVariables(
            token,
            !call
              ? initialVariables
              : passesAllVariables(call.element, "in")
                ? getVisibleVariables(call)
                : call.variables,
          );
          this.#deferredActions.push(() => this.#armHandlers(token, activity.context));
        });
      });
      return void subscribeToToken("event", "process.end", (token) => this.#completeToken(token));
    }

    const getScope = () => this.#getToken(activity.environment.variables.content.executionId);
    subscribe("execution", "execute.start", (content) => {
      if (content.isDefinitionScope) return;
      const parent = content.isRootScope ? getScope() : this.#getToken(content.parent.executionId);
      if (!parent.isOpen) return;
      const token = this.#addToken(content.executionId, element, parent);
      Object.assign(token, { activity, isBody: content.isRootScope && content.isMultiInstance });
      this.#runGuarded(token, () => this.#beginToken(token, content));
    });
    // A gateway completes only after it selects an outgoing flow. Other elements map their outputs before they do so.
    if (hasType(element, "Gateway")) subscribeToToken("event", "activity.end", (token) => this.#completeToken(token));
    else subscribeToToken("execution", "execute.completed", (token) => this.#completeToken(token));
    subscribeToToken("event", "activity.wait", (token, content) => {
      const api = activity.getApi({ content });
      const message = isErrorOrEscalation(element) && activity.eventDefinitions[0].reference;
      this.#registerWait(token, (type, extraFields) =>
        message ? api.sendApiMessage(message.referenceType, { message }) : api.sendApiMessage(type, extraFields),
      );
    });
    // An error loses its code when it leaves a called process.
    subscribeToToken("execution", "execute.error", (_, { error }) => (error.code ??= error.inner?.error?.code));
    // A scope that receives the event of a cancelled call treats it as a token, and never ends.
    subscribe("event", "activity.call.cancel", (content) => (content.parent = { id: "$nobody" }));
    subscribe("event", "activity.error", ({ executionId, error }) => {
      if (!this.#pendingThrow)
        this.#stopWithError(
          this.#getToken(executionId),
          /no conditional flow/.test(error.message) ? new Incident("none of its conditions holds") : error,
        );
    });
    for (const flow of activity.outbound) {
      if (!elements.has(flow.id) || hasType(element, "EventBasedGateway")) continue;
      subscribe(
        "event",
        "flow.take",
        () => getScope().isOpen && this.#recordEvent("took", { ...getScope(), element: elements.get(flow.id) }),
        flow.broker,
      );
    }
    // The engine would deliver an unconsumed event to the next wait state, so the queue is purged.
    subscribe("event", "activity.enter", () => activity.eventDefinitions?.[0][Symbol.for("messageQ")]?.purge());
  }

  /** @param {Token} token @param {any} content */
  #beginToken(token, content) {
    const { element, parent, activity } = token;
    const unsupportedReason = findUnsupportedReason(element);
    if (unsupportedReason) throw new Error(unsupportedReason);
    if (hasType(element, "ParallelGateway") && content.inbound.length > Math.max(1, activity.inbound.length))
      throw new Error("bpmn-engine drops the second token on a flow into a join");
    if (token.isBody || hasType(element, "BoundaryEvent") || findEventGatewayFlow(element)) return;
    if (element.triggeredByEvent) this.#beginHandler(token);
    this.#activateToken(token);
    if (parent?.isBody) {
      const { elementVariable, outputCollection, outputElement, firstLoopCounter } = getLoopSettings(element);
      const outputVariable = outputCollection && /^=\s*(\w+)[\w.\s]*$/.exec(outputElement)?.[1];
      this.#writeVariables(
        token,
        {
          ...(outputVariable && { [outputVariable]: null }),
          ...(elementVariable && { [elementVariable]: content.item }),
          loopCounter: content.index + firstLoopCounter,
        },
        true,
      );
    }
    this.#writeVariables(token, this.#evaluateMappings(token, "in"), true);
    this.#receiveVariables(token, this.#startPayloads.get(element) ?? {});
    this.#startPayloads.delete(element);
    const script = findExtension(element, "script");
    if (script)
      this.#receiveVariables(token, {
        [script.resultVariable]: evaluateExpression(script.expression, getVisibleVariables(token)),
      });
    if (hasType(element, "SubProcess")) {
      this.#deferredActions.push(() =>
        this.#armHandlers(
          token,
          activity.execution?.source.executions.find(
            (/** @type {any} */ candidate) => candidate.executionId === content.executionId,
          )?.context,
        ),
      );
    }
    if (!hasType(element, "ThrowEvent")) return;
    if (isErrorOrEscalation(element)) this.#expectCatch(token, getTrigger(element), getEventCode(element), {});
    const signal = getEventDefinition(element)?.signalRef;
    if (signal) this.#deferredActions.push(() => this.#broadcastSignal(signal.name));
  }

  /**
   * Starts the event sub-process that `token` executes.
   * @param {Token} token
   */
  #beginHandler(token) {
    const start = getHandlerStartEvents(token.element.$parent).find((candidate) => candidate.$parent === token.element);
    const thrower = this.#pendingThrow?.from;
    if (isErrorOrEscalation(start)) this.#startPayloads.set(start, this.#takePendingThrow(start));
    if (!start.isInterrupting) return;
    const siblings = this.#getOpenTokens().filter(
      (candidate) => candidate.parent === token.parent && candidate !== token,
    );
    if (
      siblings.some(
        (candidate) => candidate.isActive && !(candidate === thrower && hasType(candidate.element, "EndEvent")),
      )
    )
      throw new Error("bpmn-engine's event sub-processes do not interrupt");
    for (const sibling of siblings) this.#closeToken(sibling, "terminated");
    Object.assign(token.parent ?? {}, { isInterrupted: true });
  }

  /**
   * Arms the event sub-processes of `scope`, since the engine starts them only for events that are thrown internally.
   * @param {Token} scope
   * @param {any} context
   */
  #armHandlers(scope, context) {
    if (!scope.isOpen || scope.isInterrupted) return;
    for (const start of getHandlerStartEvents(scope.element)) {
      this.#runGuarded(this.#addToken(`$armed${this.#tokens.size}`, start, scope), (token) => {
        if (findUnsupportedReason(start)) throw new Error(findUnsupportedReason(start));
        const handler = context.getActivityById(start.$parent.id);
        this.#registerWait(token, () => {
          if (handler.isRunning) throw new Error("bpmn-engine runs an event sub-process only once at a time");
          handler.run();
        });
      });
    }
  }

  /** @param {Token} token */
  #completeToken(token) {
    const { element, parent } = token;
    if (hasType(element, "BoundaryEvent") && isErrorOrEscalation(element))
      this.#receiveVariables(token, this.#takePendingThrow(element));
    if (findEventGatewayFlow(element)) this.#recordEvent("took", { ...token, element: findEventGatewayFlow(element) });
    if (!token.isBody || token.variables.nrOfInstances === 0) this.#activateToken(token);
    const loop = element.loopCharacteristics && getLoopSettings(element);
    if (token.isBody) {
      if (loop.outputCollection && parent)
        this.#writeVariables(parent, { [loop.outputCollection]: token.variables[loop.outputCollection] });
    } else if (hasType(element, "Process")) {
      if (parent) this.#receiveVariables(parent, getVisibleVariables(token));
    } else if (parent) {
      this.#writeVariables(loop ? token : parent, this.#evaluateMappings(token, "out"));
      if (loop?.outputCollection)
        parent.variables[loop.outputCollection][token.variables.loopCounter - 1] = evaluateExpression(
          loop.outputElement,
          getVisibleVariables(token),
        );
    }
    this.#closeToken(token, "completed");
  }

  /** @param {Token} token @param {WaitState["send"]} send */
  #registerWait(token, send) {
    const { element } = token;
    const definition = getEventDefinition(element) ?? element;
    const variables = getVisibleVariables(token);
    /** @type {Variables} */
    const details = {};
    const isRepeatable = element.cancelActivity === false || element.isInterrupting === false;
    let remainingCount = isRepeatable ? Infinity : 1;
    const name =
      findExtension(element, "taskDefinition")?.type ??
      findExtension(element, "calledDecision")?.decisionId ??
      getCalleeId(element) ??
      (definition.messageRef ?? definition.signalRef)?.name;
    if (name?.startsWith("=")) details.name = evaluateExpression(name, variables);
    const key =
      !hasType(element, "ThrowEvent") &&
      !hasType(element, "SendTask") &&
      findExtension(definition.messageRef, "subscription")?.correlationKey;
    if (key) {
      const value = evaluateExpression(key, variables);
      if (!["string", "number"].includes(typeof value))
        throw new Incident(`its correlation key '${key}' is neither a string nor a number`);
      details.key = String(value);
    }
    const time = (definition.timeDuration ?? definition.timeCycle ?? definition.timeDate)?.body;
    if (time) {
      const text = String(evaluateExpression(time, variables)).trim();
      if (/^(R\d*\/)?P[\dWD]*(T[\d.HMS]+)?$/.test(text)) {
        const { delay, repeat = 1 } = TimerEventDefinition.prototype.parse(/** @type {any} */ ("timeCycle"), text);
        details.after = delay;
        if (isRepeatable && repeat > 0) remainingCount = repeat;
      } else details.refused = `the adapter has no calendar to tell when '${text}' is due`;
    }
    // A boundary event that is armed again keeps its handle.
    const previous = [...this.#waits.values()].find(
      (wait) => !wait.token.isOpen && wait.token.activity === token.activity,
    );
    if (previous) Object.assign(previous, { token, send });
    else this.#waits.set(++this.#handleCount, { token, details, remainingCount, send });
  }

  /** @param {string} name */
  #broadcastSignal(name) {
    for (const [handle, { token }] of [...this.#waits]) {
      if (getEventDefinition(token.element)?.signalRef?.name === name) this.resumeWait(handle, {});
    }
  }

  /**
   * Records the only catch event that may receive the thrown event, since the engine offers it to those of all scopes.
   * @param {Token} from @param {string} trigger @param {string | undefined} code @param {Variables} variables
   */
  #expectCatch(from, trigger, code, variables) {
    for (let scope = /** @type {Token | undefined} */ (from); scope; scope = scope.parent) {
      for (const events of [getHandlerStartEvents(scope.element), getBoundaryEvents(scope.element)]) {
        const catchers = events.filter((event) => getTrigger(event) === trigger);
        const to =
          catchers.find((event) => getEventCode(event) === code) ?? catchers.find((event) => !getEventCode(event));
        if (!to) continue;
        if (trigger === "Error" && hasType(to, "StartEvent") && from.activity.type !== "bpmn:EndEvent")
          throw new Error("bpmn-engine starts an error event sub-process only from an end event beside it");
        const name = getAttribute(getEventDefinition(to), "errorCodeVariable");
        this.#pendingThrow = { from, to, variables: { ...variables, ...(name && { [name]: code }) } };
        return;
      }
    }
    if (trigger === "Error") throw new Incident(`nothing catches the error '${code}'`);
  }

  /** @param {Element} event */
  #takePendingThrow(event) {
    const thrown = this.#pendingThrow;
    if (!thrown || thrown.to !== event)
      throw new Error("bpmn-engine gave it an event that a nearer one catches, or that is from another scope");
    this.#pendingThrow = undefined;
    return thrown.variables;
  }

  /** @param {Token} body */
  #evaluateCollection(body) {
    const { collection, outputCollection, firstLoopCounter } = getLoopSettings(body.element);
    const value = /^\s*\d+\s*$/.test(collection)
      ? Number(collection)
      : evaluateExpression(collection, getVisibleVariables(body));
    const list = firstLoopCounter === 0 && Number.isInteger(value) ? Array(value).fill(null) : value;
    if (!Array.isArray(list)) throw new Incident(`its collection '${collection}' is not a list`);
    if (outputCollection) body.variables[outputCollection] = list.map(() => null);
    body.variables.nrOfInstances = list.length;
    return list;
  }

  /**
   * Evaluates the completion condition after `token`, an instance of a multi-instance activity, has completed.
   * @param {Token} token
   */
  #isLoopComplete(token) {
    const startedTokens = [...this.#tokens.values()].filter((candidate) => candidate.parent === token.parent);
    const activeCount = startedTokens.filter((candidate) => candidate.isOpen).length;
    /** @type {Variables} */
    const counts = { numberOfInstances: startedTokens.length, numberOfTerminatedInstances: 0 };
    for (const prefix of ["numberOf", "nrOf"])
      Object.assign(counts, {
        [`${prefix}ActiveInstances`]: activeCount,
        [`${prefix}CompletedInstances`]: startedTokens.length - activeCount,
      });
    return evaluateCondition(token.element.loopCharacteristics.completionCondition, {
      ...getVisibleVariables(token),
      ...counts,
    });
  }

  /** @param {Token} token @param {"in" | "out"} direction */
  #evaluateMappings(token, direction) {
    const visible = getVisibleVariables(token);
    /** @type {Variables} */
    const mapped = {};
    /** @type {(previous: any, path: string[], value: unknown) => any} */
    const setAtPath = (previous, [name, ...rest], value) =>
      name === undefined
        ? value
        : { ...(previous?.constructor === Object && previous), [name]: setAtPath(previous?.[name], rest, value) };
    for (const { target, source } of getMappings(token.element, direction)) {
      let value;
      try {
        value = source === undefined ? unknownValue : evaluateExpression(source, { ...visible, ...mapped });
      } catch {
        value = unknownValue;
      }
      const [name, ...path] = target.split(".");
      mapped[name] =
        value === unknownValue || mapped[name] === unknownValue
          ? unknownValue
          : setAtPath(mapped[name] ?? (direction === "out" ? visible[name] : {}), path, value);
    }
    return mapped;
  }

  /**
   * Stores the result of a job, call, script or event.
   * @param {Token} token
   * @param {Variables} variables
   */
  #receiveVariables(token, variables) {
    const { element } = token;
    const isMapped = findExtension(element, "ioMapping") && getMappings(element, "out").length > 0;
    this.#writeVariables(
      token,
      variables,
      hasType(element, "CallActivity") ? !passesAllVariables(element, "out") : isMapped,
    );
  }

  /**
   * Writes each variable to the innermost scope that defines it, or otherwise to the process.
   * @param {Token} token
   * @param {Variables} variables
   */
  #writeVariables(token, variables, isLocal = false) {
    const scopes = isLocal ? [token] : getScopeChain(token);
    for (const [name, value] of Object.entries(variables)) {
      const scope = scopes.find((candidate) => Object.hasOwn(candidate.variables, name)) ?? scopes[scopes.length - 1];
      scope.variables[name] = value;
      if (value !== unknownValue) this.#recordEvent("wrote", scope, { text: name, value });
    }
  }

  /** @param {string} id @param {Element} element @param {Token | undefined} parent */
  #addToken(id, element, parent) {
    const instance = parent && !hasType(element, "Process") ? parent.instance : ++this.#instanceCount;
    /** @type {Token} */
    const token = { element, parent, instance, variables: Object.create(null), isOpen: true };
    this.#tokens.set(id, token);
    return token;
  }

  /** @param {Token} token */
  #activateToken(token) {
    if (!token.isActive) this.#recordEvent("activated", token);
    token.isActive = true;
  }

  /** @param {Token} token @param {"completed" | "terminated"} kind */
  #closeToken(token, kind) {
    for (const child of this.#getOpenTokens()) if (child.parent === token) this.#closeToken(child, "terminated");
    token.isOpen = false;
    if (token.isActive) this.#recordEvent(kind, token);
    for (const [handle, wait] of this.#waits) {
      if (wait.token === token && !(kind === "completed" && token.element.cancelActivity === false))
        this.#waits.delete(handle);
    }
  }

  /** @template T @param {Token} token @param {(token: Token) => T} action */
  #runGuarded(token, action) {
    try {
      return this.#hasStopped ? undefined : action(token);
    } catch (error) {
      this.#stopWithError(token, /** @type {Error} */ (error));
    }
  }

  /**
   * Records `error`, and stops recording the engine's events.
   * @param {Partial<Token>} token
   * @param {Error} error
   */
  #stopWithError(token, error) {
    const isIncident = error instanceof Incident;
    this.#recordEvent(isIncident ? "incident" : "unsupported", token, { text: error.message });
    if (isIncident && [...this.#waits.values()].some((wait) => wait.token !== token && wait.token.isActive))
      this.#recordEvent("unsupported", token, { text: "bpmn-engine cannot go on beside an incident" });
    this.#hasStopped = true;
  }

  /** @param {string} kind @param {Partial<Token>} token @param {object} [extraFields] */
  #recordEvent(kind, { element, instance, isBody }, extraFields) {
    if (!this.#hasStopped) this.#events.push({ kind, element: element.ownId, instance, body: isBody, ...extraFields });
  }

  #getOpenTokens() {
    return [...this.#tokens.values()].filter((token) => token.isOpen);
  }

  /** @param {string} id */
  #getToken(id) {
    return /** @type {Token} */ (this.#tokens.get(id));
  }
}
