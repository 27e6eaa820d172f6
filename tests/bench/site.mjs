// Times the site's list with many skills, in Chromium: loading it, and answering a keystroke.
// Usage: node tests/bench/site.mjs AROMBA_PUBLISH [SKILLS]

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launch, serve } from "../browser/rig.js";

const [publish, count] = [resolve(process.argv[2]), Number(process.argv[3] ?? 10_000)];
const WORDS = `backup cache certificate check clean container daily database deploy disk errors failed folder grows journal
  logs memory nightly port process queue redis restart rotate service slow space stale swap timer upload watches`.split(/\s+/);
const PERMISSIONS = ["", "network = true", "paths_read = ['/var/log']", "paths_write = ['/var/cache/x']", "asks = ['df -P']"];

let seed = 1;
const pick = (/** @type {string[]} */ from) => from[(seed = (seed * 48271) % 2147483647) % from.length];

/** @param {string} folder */
function buildCatalog(folder) {
  for (let number = 0; number < count; number++) {
    const name = `${pick(WORDS)}-${number}`;
    const description = Array.from({ length: 14 }, () => pick(WORDS)).join(" ");
    const keys = `name = '${name}'\nkind = 'chores'\nversion = '1.0.0'\ndescription = '${description}'\nmin_aromba = '0.2.0'`;
    const chore = "#!/bin/sh\n# /// chore\n# summary = 'Checks'\n# color = 'green'\n# ///\ntrue\n";
    mkdirSync(join(folder, "skills", name, "chores"), { recursive: true });
    writeFileSync(join(folder, "skills", name, "skill.toml"), `${keys}\n[weight]\ndisk_mb = 0.1\n[permissions]\n${pick(PERMISSIONS)}\n`);
    writeFileSync(join(folder, "skills", name, "chores", "check.sh"), chore);
  }
  const run = (/** @type {string} */ words) => execFileSync(publish, words.split(" "), { cwd: folder, stdio: "pipe" });
  run("keygen --keys keys --secrets secrets --no-password");
  run("build skills --keys keys --sign-with secrets/release.key --out catalog --first-release");
}

/** Runs in the page. Notes for each key the time from its press to the end of the frame that answers it. */
function timeKeystrokes() {
  /** @type {number[]} */
  const times = [];
  let pressed = 0;
  addEventListener("keydown", (event) => (pressed = event.timeStamp));
  addEventListener("input", () => {
    const since = pressed;
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", () => times.push(performance.now() - since));
    port1.start();
    requestAnimationFrame(() => port2.postMessage(null));
  });
  Object.assign(window, { times });
}

/** @param {import("../browser/rig.js").Page} page @param {string} when @param {string[]} queries */
async function type(page, when, queries) {
  // The page's own processor time stays telling on a machine that is busy with other things.
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const worked = async () => (await tools.send("Performance.getMetrics")).metrics.find((one) => one.name === "TaskDuration")?.value ?? NaN;
  const before = await worked();
  for (const query of queries) {
    await page.keyboard.type(query, { delay: 120 });
    for (let left = query.length; left > 0; left--) await page.keyboard.press("Backspace", { delay: 120 });
  }
  /** @type {number[]} */
  const times = await page.evaluate("times.splice(0).sort((a, b) => a - b)");
  const at = (/** @type {number} */ share) => `${times[Math.floor((times.length - 1) * share)].toFixed(0)} ms`;
  console.log(`keystroke ${when}: median ${at(0.5)}, 95th percentile ${at(0.95)}, worst ${at(1)}, of ${times.length}`);
  console.log(`  the page's processor time, by keystroke: ${((((await worked()) - before) * 1000) / times.length).toFixed(1)} ms`);
}

/** @param {import("../browser/rig.js").Page} page */
async function sayTransfer(page) {
  const [bytes, requests] = await page.evaluate(() => {
    const all = performance.getEntries().filter((entry) => entry instanceof PerformanceResourceTiming);
    return [all.reduce((sum, entry) => sum + entry.encodedBodySize, 0), all.length];
  });
  return `${(bytes / 1000).toFixed(0)} kB gzipped in ${requests} requests`;
}

const folder = mkdtempSync(join(tmpdir(), "aromba-site-bench-"));
const browser = await launch();
try {
  buildCatalog(folder);
  const site = await serve(join(folder, "catalog"));
  const page = await browser.newPage();
  await page.addInitScript(timeKeystrokes);

  await page.goto(site);
  const painted = await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint")[0]?.startTime);
  console.log(`${count} skills: first paint after ${(await painted.jsonValue()).toFixed(0)} ms, ${await sayTransfer(page)}`);
  await page.keyboard.press("/");
  await type(page, "while the other pages load", ["backup"]);

  await page.goto(`${site}?kind=chores`);
  await page.getByText(`${count} of ${count} skills`, { exact: true }).waitFor();
  console.log(`all searchable after ${await page.evaluate("performance.now().toFixed(0)")} ms, ${await sayTransfer(page)}`);
  await page.getByRole("button", { name: "Clear" }).click();
  await type(page, "after that", ["redis-42", "e", "nightly backup slow", "no such thing", "certificate"]);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
