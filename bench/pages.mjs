// Times the viewer in a running Chromium, from the page request to the first frame after the graph is attached.
// Usage: node bench/pages.mjs

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { chromium } from "playwright-core";

const outputDirectory = mkdtempSync(`${tmpdir()}/cordon-bench-`);
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });

/** @param {string} description @param {() => Promise<string>} getUrl */
async function timePageLoad(description, getUrl) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(await getUrl());
  await page.locator(".node").first().waitFor({ state: "attached" });
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  console.log(`| ${description} | ${((performance.now() - start) / 1000).toFixed(2)} s |`);
  await page.close();
}

for (const stateCount of [200, 2000]) {
  const file = `${outputDirectory}/${stateCount}.html`;
  execFileSync("build/cordon", [
    "explore",
    "samples/bst",
    "KeysUpTo(6)",
    "-q",
    "--set",
    `PictureBound=${stateCount}`,
    "-o",
    file,
  ]);
  await timePageLoad(`A page of ${stateCount} states`, async () => `file://${file}`);
}
/** @type {import("node:child_process").ChildProcess | undefined} */
let server;
await timePageLoad("From starting `view` to the first picture of 9,864,101 states", async () => {
  const { stdout } = (server = spawn("build/cordon", ["view", "samples/bst", "KeysUpTo(9)"]));
  return /http\S+/.exec(String(await once(stdout, "data")))?.[0] ?? "";
});
server?.kill("SIGINT");
await browser.close();
rmSync(outputDirectory, { recursive: true });
