// Serves the page on the loopback address, and drives it in Chromium. $CHROMIUM may name the browser.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const server = createServer(async (request, response) => {
  const isScript = request.url === "/page.mjs";
  response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
  response.end(await readFile(new URL(isScript ? "page.mjs" : "index.html", import.meta.url)));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();

/** @type {Record<string, (...args: any[]) => Promise<unknown>>} */
const methods = {
  async Add(title) {
    await page.getByLabel("Title").fill(title);
    await page.getByRole("button", { name: "Add" }).click();
  },
  Toggle: (row) => page.getByRole("checkbox").nth(row).click(),
  ClearDone: () => page.getByRole("button", { name: "Clear done" }).click(),
  Items: () =>
    page
      .getByRole("listitem")
      .evaluateAll((rows) =>
        rows.map((row) => ({ title: row.textContent, done: row.querySelector("input")?.checked })),
      ),
  Status: () => page.getByRole("status").textContent(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    if (request.reset) await page.goto(`http://127.0.0.1:${port}/`);
    console.log(JSON.stringify(request.reset ? {} : { result: await methods[request.action](...request.args) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
await browser.close();
server.close();
