// This adapter runs a diagram's test cases on the npm package bpmn-engine:
//
//   cordon run samples/order --adapter 'node samples/bpmn-engine/adapter.mjs'

import { createInterface } from "node:readline";
import { TestRun } from "./run.mjs";

let run = new TestRun();

/** @type {Record<string, (...args: any[]) => unknown>} */
const actions = {
  Start: (deployment, processId, elementIds, variables) =>
    run.startProcess(deployment, processId, elementIds, variables),
  Resume: (handle, variables) => run.resumeWait(handle, variables),
  Raise: (handle, code, variables) => run.raiseError(handle, code, variables),
  Assign: (instance, element, variables, isLocal) => run.assignVariables(instance, element, variables, isLocal),
};

/** @param {{reset?: boolean, action: string, args: unknown[]}} request */
async function handleRequest({ reset, action, args }) {
  if (reset) {
    run = new TestRun();
    return {};
  }
  await actions[action](...args);
  return { result: run.takeReport() };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await handleRequest(JSON.parse(line)).catch((error) => ({ error: String(error) }))));
}
