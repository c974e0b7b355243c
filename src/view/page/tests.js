// Renders the list of test results, and the steps of the selected result.

/** @import {TestReport, TestResult, TestStep} from "./graph.js" */
import { createButton, createHtml, createRow, createTable, getElement, setChildren } from "./dom.js";

const VERDICT_ICONS = new Map([
  ["passed", "✓"],
  ["failed", "✗"],
  ["inconclusive", "?"],
]);

/**
 * Returns the status of `step`, which is also its CSS class.
 * @param {TestResult} result
 * @param {TestStep} step
 */
export function getStepStatus(result, step) {
  if (step.failed) return "failed";
  if (step.mocked) return "mocked";
  return result.verdict === "skipped" ? "planned" : "passed";
}

/** @param {TestResult} result */
function showResult(result) {
  const rows = result.steps.map((step) =>
    createRow(
      [
        `${step.step}`,
        step.action + (step.mocked ? " (mocked)" : ""),
        step.in,
        step.out + (step.failed && step.expected ? ` (expected ${step.expected})` : ""),
        step.changed.join(", "),
      ],
      getStepStatus(result, step),
    ),
  );
  const verdict = createHtml("span", { class: "verdict" }, [result.verdict]);
  setChildren("result", [
    createHtml("h3", { class: result.verdict }, [`${result.name}: `, verdict]),
    result.message && createHtml("p", { class: result.verdict }, [result.message]),
    createTable(["step", "action", "in", "out", "changed"], rows),
    result.cord && createHtml("pre", {}, [result.cord]),
    result.output && createHtml("pre", { class: "hint" }, [result.output]),
  ]);
}

/**
 * Lists the results of `report`. It selects the only result, or else the first failure.
 * @param {TestReport} report
 * @param {(result: TestResult) => void} onSelect
 */
export function showTests({ results, total }, onSelect) {
  const buttons = results.map((result, resultIndex) =>
    createButton(
      [createHtml("span", { class: "verdict" }, [`${VERDICT_ICONS.get(result.verdict) ?? "·"} `]), result.name],
      () => {
        for (const [index, button] of buttons.entries()) button.ariaCurrent = index === resultIndex ? "true" : null;
        showResult(result);
        onSelect(result);
      },
      `list-item ${result.verdict}`,
    ),
  );
  getElement("test-summary").textContent = total;
  setChildren("tests", buttons);
  setChildren("result", []);
  buttons[results.length === 1 ? 0 : results.findIndex((result) => result.verdict === "failed")]?.click();
}
