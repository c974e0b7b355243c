// Tests the viewer in Chromium. $CORDON is the path of the program.
// If $SCREENSHOTS is set, screenshots are saved in that directory.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { after, before, describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** Each wait ends on a condition. This limit only ends a failing test, and allows for a compile under load. */
const WAIT_TIMEOUT_MILLISECONDS = 300_000;

const samplesDirectory = fileURLToPath(new URL("../../../samples", import.meta.url));
const temporaryDirectory = mkdtempSync(`${tmpdir()}/cordon-page-`);

/** Runs Cordon with `args`, and returns its exit status. */
async function runCordon(...args) {
  const [exitStatus] = await once(spawn(process.env.CORDON, args, { stdio: "ignore" }), "exit");
  return exitStatus;
}

/** Starts `cordon view` with `args`, and returns once it listens. It is stopped when the test of `context` ends. */
async function startServer(context, ...args) {
  const server = spawn(process.env.CORDON, ["view", ...args], { stdio: ["ignore", "pipe", "inherit"] });
  const exit = once(server, "exit");
  const stopServer = () => {
    if (!server.killed) server.kill("SIGINT");
    return exit;
  };
  context.after(stopServer);
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /http\S+/.exec(line)?.[0];
    if (url) return { url, stopServer };
  }
  assert.fail("cordon view exited before it printed its URL");
}

/** Replaces `file` atomically. The server would otherwise see two changes, and reload the page's graph twice. */
function replaceInFile(file, pattern, replacement) {
  writeFileSync(`${file}.tmp`, readFileSync(file, "utf8").replace(pattern, replacement));
  renameSync(`${file}.tmp`, file);
}

/** Calls `changeFiles`, and waits until the server has answered the page's request to reload the project. */
async function waitForReload(page, changeFiles) {
  await Promise.all([page.waitForResponse((response) => new URL(response.url()).pathname === "/open"), changeFiles()]);
}

/** Waits until `locator` is visible. It fails at once if the page displays an error instead. */
async function waitUntilVisible(locator) {
  const alert = locator.page().getByRole("alert");
  await locator.or(alert).first().waitFor();
  assert.deepEqual(await alert.allTextContents(), []);
}

async function getHttpStatus(url, headers) {
  const [response] = await once(request(url, { headers }).end(), "response");
  return response.resume().statusCode;
}

function locateState(page, stateId) {
  return page.locator(".node", { has: page.locator(".node-name", { hasText: new RegExp(`^S${stateId}\\b`) }) });
}

async function saveScreenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

describe("the viewer", () => {
  let browser;
  const pageErrors = [];

  /** Opens `url` in a page that is closed when the test of `context` ends. */
  async function openPage(context, url, colorScheme = "light") {
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, colorScheme });
    context.after(() => page.close());
    page.setDefaultTimeout(WAIT_TIMEOUT_MILLISECONDS);
    page.on("pageerror", (error) => pageErrors.push(error));
    await page.goto(url);
    return page;
  }

  before(async () => {
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      timeout: WAIT_TIMEOUT_MILLISECONDS,
    });
  });
  after(async () => {
    await browser.close();
    rmSync(temporaryDirectory, { recursive: true });
    assert.deepEqual(pageErrors, []);
  });

  it("numbers and colours the steps of a test case on a diagram, in a report and in the live page", async (context) => {
    const project = `${temporaryDirectory}/order`;
    const report = `${temporaryDirectory}/order.html`;
    cpSync(`${samplesDirectory}/order`, project, { recursive: true });
    replaceInFile(`${project}/order.bpmn`, "amount &gt; 1000", "amount &gt; 2000");
    replaceInFile(`${project}/order.bpmn`, "Pack goods", "&lt;img src=x onerror=alert(1)&gt;");
    assert.equal(await runCordon("run", project, "--report", report), 1);
    const page = await openPage(context, `file://${report}`);
    assert.equal(await page.locator(".place.passed[data-place=check] .badge").textContent(), "2");
    assert.equal(await page.locator(".place.failed[data-place=approve] .badge").textContent(), "3");
    assert.equal(await page.locator(".place.passed[data-place=small]").count(), 1);
    assert.equal(await page.locator(".place.passed[data-place=large], img").count(), 0);
    await saveScreenshot(page, "diagram");

    const { url } = await startServer(context, project);
    await page.goto(url);
    await waitUntilVisible(page.locator("[data-place=check]"));
    await page.locator("#run").click();
    await waitUntilVisible(page.locator(".place.failed[data-place=approve]"));
    await page.getByLabel("Machine").selectOption("Approvals");
    await waitUntilVisible(locateState(page, 0));
    assert.deepEqual(pageErrors, []);
  });

  it("describes, compares, searches, groups and filters states, also by keyboard", async (context) => {
    const graphFile = `${temporaryDirectory}/graph.html`;
    assert.equal(await runCordon("explore", `${samplesDirectory}/sqlite`, "-o", graphFile), 0);
    const page = await openPage(context, `file://${graphFile}`, "dark");
    assert.equal(await page.locator(".node").count(), 90);
    for (const key of ["ArrowDown", "c", "ArrowDown"]) await page.keyboard.press(key);
    assert.match(await page.locator("#details h3").innerText(), /^S0 and S\d+$/);
    assert.equal(await page.locator("#details .different").count(), 1);
    await page.keyboard.press("/");
    await page.keyboard.type("s20\n");
    assert.match(await page.locator("#details").innerText(), /^S20[^]*shortest trace\n1\. .*\n2\. /i);
    await page.locator("#details .list-item").first().click();
    assert.match(await page.locator("#details").innerText(), /what changed/i);
    await page.keyboard.press("Escape");
    await page.getByLabel("Group by").selectOption("rows");
    assert.equal(await page.locator(".node").count(), 9);
    await page.getByText("Show", { exact: true }).click();
    await page.getByLabel("self-loops").uncheck();
    for (const action of ["Rollback", "Delete"]) await page.getByLabel(action, { exact: true }).uncheck();
    assert.equal(await page.locator(".edge").count(), 12);
    await saveScreenshot(page, "grouped");
    assert.deepEqual(pageErrors, []);
  });

  it("numbers the steps of a failed test on the graph", async (context) => {
    const project = `${temporaryDirectory}/faulty`;
    const report = `${temporaryDirectory}/run.html`;
    cpSync(`${samplesDirectory}/bst`, project, { recursive: true });
    replaceInFile(`${project}/bst.hpp`, "successor = &(*successor)->left;", "return false;");
    assert.equal(await runCordon("run", project, "--report", report), 1);
    const page = await openPage(context, `file://${report}`);
    assert.match(
      await page.locator("#test-summary").innerText(),
      /6 passed, 1 failed, 0 skipped; covered \d+ of 52 transitions/,
    );
    assert.match(await page.locator("#result tr.failed").innerText(), /Remove\s+-1\s+false \(expected true\)/);
    assert.equal(await page.locator(".edge.failed").textContent(), "5. Remove(-1)/true");
    assert.equal(await page.locator(".edge.passed").count(), 4);
    await saveScreenshot(page, "failure");
    await page.locator("#tests .passed").first().click();
    assert.equal(await page.locator(".failed:is(tr, .edge)").count(), 0);
  });

  it("displays markup from a model as text, and marks mocked steps", async (context) => {
    const project = `${samplesDirectory}/../tests/models/vault`;
    const report = `${temporaryDirectory}/markup.html`;
    const markup = "</script><img src=x onerror=document.title=1><!--{{{style}}}";
    const scenario = `Note("${markup}") || Program`;
    assert.equal(await runCordon("run", project, scenario, "--mock", "*", "--report", report), 0);
    const page = await openPage(context, `file://${report}`);
    assert.equal(await page.title(), scenario);
    assert.ok((await page.locator("#result tr.mocked").innerText()).includes(markup));
    assert.equal(await page.locator("img").count(), 0);
  });

  it("reloads edits, expands, plans, runs and saves, and rejects a wrong token or host", async (context) => {
    const project = `${temporaryDirectory}/live`;
    assert.equal(await runCordon("new", project), 0);
    // This compiles the model into the cache, so that no wait for the page includes that compile.
    assert.equal(await runCordon("list", project), 0);
    // The step timeout is long, so that only the Stop button can end the run that hangs.
    const { url, stopServer } = await startServer(context, project, "--timeout", "3600");
    assert.equal(await getHttpStatus(url), 200);
    assert.equal(await getHttpStatus(url.replace(/token=./, "token=z")), 403);
    assert.equal(await getHttpStatus(url, { Host: "example.org" }), 403);

    const page = await openPage(context, url);
    await waitUntilVisible(page.getByText("7 states, 20 transitions"));
    replaceInFile(`${project}/main.cord`, "{1, 2}", "{1, 2");
    await page.getByRole("alert").getByText("main.cord").waitFor();
    replaceInFile(`${project}/main.cord`, "{1, 2;", "{1, 2, 3};");
    await page.getByText("13 states, 51 transitions").waitFor();
    assert.ok(await page.getByRole("alert").isHidden());

    await locateState(page, 0).click();
    await page.getByRole("button", { name: "Push(2)/true" }).click();
    await page.getByRole("button", { name: "Add to scenario" }).click();
    await page.locator(".edge.on-path").waitFor({ state: "attached" });
    await page.getByLabel("Steps", { exact: true }).fill("Push(3)/false\nPop\nPop\nPop");
    await page.getByRole("button", { name: "Plan" }).click();
    await waitUntilVisible(page.getByText("2 steps added"));
    await page.locator("#run-scenario").click();
    await waitUntilVisible(page.locator("#tests .passed"));
    await saveScreenshot(page, "live");
    await page.getByRole("button", { name: "Save as Cord" }).click();
    await page.getByRole("option", { name: "Walk1" }).waitFor({ state: "attached" });
    assert.equal(await runCordon("run", project, "Walk1"), 0);

    await waitForReload(page, () =>
      replaceInFile(`${project}/ring.hpp`, "--size_;", "for (volatile bool is_looping = true; is_looping;) {}"),
    );
    await page.getByRole("button", { name: "Run all" }).click();
    await page.getByRole("button", { name: "Stop" }).click();
    await page.locator("#stop:disabled").waitFor();

    await page.getByLabel("Behaviour").fill("Push(1){0,100000}");
    await page.keyboard.press("Enter");
    await page.getByText("a part of the machine").waitFor();
    const nodeCount = await page.locator(".node").count();
    await page.getByLabel("Search").fill(`S${nodeCount - 1}`);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Expand" }).click();
    await locateState(page, nodeCount).waitFor({ state: "attached" });
    assert.deepEqual(pageErrors, []);
    assert.deepEqual(await stopServer(), [0, null]);
  });
});
