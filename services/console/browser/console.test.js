// Uses the console of `umpire demo` in headless Chromium.
//
// UMPIRE_UNDER_TEST names the binary, CHROMIUM the browser, and SCREENSHOTS a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { chromium } from "playwright-core";

const UMPIRE = process.env.UMPIRE_UNDER_TEST ?? join(import.meta.dirname, "../../../target/debug/umpire");
const MARKUP = "<img src=x onerror=alert(1)>";
const PATIENCE_MS = 60_000;

let demo, address, nats, browser, page, faults;

function findChromium() {
  const script = "command -v chromium || command -v chromium-browser || command -v google-chrome";
  return process.env.CHROMIUM ?? execFileSync("sh", ["-c", script], { encoding: "utf8" }).trim();
}

/** Sends a conflict in which both sides give one constant a new value. */
function submitClash(id, text) {
  const path = `${text}.py`;
  const [base, target, source] = [1, 2, 3].map((n) => `TITLE = "${text} ${n}"\n`);
  const side = (agent) => ({ agent, branch: text, intent: text });
  const event = { v: 1, id, repo: "shop", mr: id, status: "conflicted", convoy: text };
  Object.assign(event, { target: side("a1"), source: side(text), changed_paths: [path] });
  const input = JSON.stringify({ ...event, files: [{ path, base, target, source }] });
  execFileSync(UMPIRE, ["submit", "-", "--nats", nats], { input });
}

const click = (role, name) => page.getByRole(role, { name }).first().click();
const shows = (text) => page.getByText(text).first().waitFor();
const texts = (selector) => page.locator(selector).allTextContents();

before(async () => {
  demo = spawn(UMPIRE, ["demo", "--keep"], { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(demo.stdout)) {
    address ??= line.match(/^The console is at (\S+)/)?.[1];
    nats ??= line.match(/--nats (\S+)/)?.[1];
    if (line.startsWith("Ctrl-C")) break;
  }
  assert.ok(address && nats, "the demo prints its addresses");
  browser = await chromium.launch({ executablePath: findChromium() });
});

beforeEach(async () => {
  page = await browser.newPage({ baseURL: address, viewport: { width: 1200, height: 760 } });
  page.setDefaultTimeout(PATIENCE_MS);
  faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(faults, []);
});

after(async () => {
  await browser?.close();
  if (demo.kill("SIGINT")) await once(demo, "exit");
});

test("every view shows the sample data, fits a phone and links to its JSON", async () => {
  const collision = (await (await page.request.get("/api/attention")).json()).queue.items[0].collision;
  for (const [name, path, text] of [
    ["attention", "/", "Try each payment only once"],
    ["outcomes", "/outcomes", "6 outcomes"],
    ["clash", "/outcome?repo=shop&id=mr-2", "Settle it"],
    ["candidate", "/outcome?repo=shop&id=mr-1", "decided by rule"],
    ["gated", "/outcome?repo=shop&id=mr-3", "What was done"],
    ["sessions", "/sessions", "2 live work sessions"],
    ["collision", `/collision?repo=shop&id=${collision}`, "What Agent a5 expected"],
    ["activity", "/activity", "shipping.py"],
    ["ledger", "/ledger", "umpire ledger promote"],
  ]) {
    await page.goto(path);
    await shows(text);
    const json = await page.getByRole("link", { name: "JSON" }).getAttribute("href");
    assert.equal((await (await page.request.get(json)).json()).v, 1, json);
    for (const width of [1200, 390]) {
      await page.setViewportSize({ width, height: 630 });
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width, path);
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}-${width}.png`), fullPage: true });
    }
  }
});

test("a clash is reviewed side by side, settled, and leaves the queue", async () => {
  await page.goto("/");
  await click("link", "Try each payment only once");
  await shows("Settle it");
  assert.deepEqual(await texts(".sides mark"), ["3", "5", "1"]);
  await page.getByRole("radio", { name: "source" }).check();
  await page.getByLabel("What about this case decided it").fill("The gateway retries by itself.");
  await page.getByLabel("Who chose").fill("a8");
  await click("button", "Settle");
  await shows("Settled by a8");
  await click("link", "Back to the attention queue");
  await shows("Plan gift cards");
  assert.doesNotMatch(await page.textContent("main"), /only once/);
  await click("link", "Ledger");
  await shows("The gateway retries by itself.");
});

test("a collision's session is paused, resumed and re-briefed", async () => {
  await page.goto("/");
  await page.locator(".queue h2 a").first().click();
  await shows("total_price(items, currency)");
  await click("button", "Pause");
  await click("button", "Resume");
  await click("button", "Re-brief");
  await page.locator("#status", { hasText: "rebriefed" }).waitFor();
  assert.equal((await (await page.request.get("/api/attention")).json()).collisions, 0);
});

test("an escalation arrives without a reload, and its markup stays text", async () => {
  await page.goto("/");
  await page.evaluate("window.sameDocument = true");
  const id = `"><b id=injected>&?#/..`;
  submitClash(id, MARKUP);
  await shows(MARKUP);
  assert.equal(await page.evaluate("window.sameDocument"), true);
  const plain = async () => assert.equal(await page.locator("main img, #injected").count(), 0, page.url());
  await plain();

  await click("link", MARKUP);
  await page.getByRole("radio", { name: "other" }).check();
  assert.equal((await texts(".sides .source .code"))[0], `TITLE = "${MARKUP} 3"`);
  await plain();
  await page.getByLabel("What about this case decided it").fill(MARKUP);
  await page.getByLabel("Who chose").fill(MARKUP);
  await click("button", "Settle");
  await shows(`Settled by ${MARKUP}`);
  for (const path of ["/ledger", "/activity", `/outcomes?q=${encodeURIComponent(id)}`]) {
    await page.goto(path);
    await shows(MARKUP);
    await plain();
  }
});

test("a page says when it is no longer live", async () => {
  await page.goto("/");
  await page.getByRole("status").getByText("live").waitFor();
  await page.context().setOffline(true);
  await page.getByRole("status").getByText("offline").waitFor();
  faults = faults.filter((fault) => !fault.includes("ERR_INTERNET_DISCONNECTED"));
});
