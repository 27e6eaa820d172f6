// The site in real Chromium. `cargo test --workspace --test site` builds the catalogs and starts this.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { launch, serve } from "./rig.js";

/** @typedef {import("playwright-core").Page} Page */

const [official, varied, long] = await Promise.all(["OFFICIAL", "VARIED", "LONG"].map((name) => serve(process.env[name] ?? "")));
const browser = await launch();
after(() => browser.close());

/**
 * A test that also fails on any script error, breach of the policy, dialog, or request that leaves the catalogs.
 * @param {string} claim
 * @param {(page: Page, faults: string[]) => Promise<void>} steps
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
function visit(claim, steps, options) {
  void test(claim, async () => {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("console", (said) => /Content Security Policy|Trusted/.test(said.text()) && faults.push(said.text()));
    page.on("request", (sent) => [official, varied, long].some((site) => sent.url().startsWith(site)) || faults.push(sent.url()));
    await steps(page, faults).finally(() => page.close());
    assert.deepEqual(faults, []);
  });
}

const names = (/** @type {Page} */ page) => page.locator(".rows a").allTextContents();
const focused = (/** @type {Page} */ page) => page.locator(":focus").textContent();
const status = (/** @type {Page} */ page, /** @type {string} */ text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
const clipboard = (/** @type {Page} */ page) => page.evaluate(() => navigator.clipboard.readText());

/** @param {Page} page @param {string} site The addresses of a catalog's pages. */
async function pagesOf(page, site) {
  await page.goto(site);
  return ["", "trust/", "no/such/page", ...(await names(page)).map((name) => `${name}/`)].map((path) => site + path);
}

/** @param {Page} page @param {string} url Goes there, and unfolds every file. */
async function unfold(page, url) {
  await page.goto(url);
  await page.evaluate(() => document.querySelectorAll("details").forEach((file) => (file.open = true)));
}

visit("a search finds by name, description, tag and chore, and is kept in the address", async (page) => {
  await page.goto(varied);
  for (const query of ["SHIP", "restarts branch", "release", "tidy"]) {
    await page.getByRole("searchbox").fill(query);
    assert.equal((await names(page))[0], "ship", query);
  }
  await page.waitForURL(`${varied}?q=tidy`);
  await page.reload();
  assert.deepEqual(await names(page), ["ship"]);
  await page.getByRole("searchbox").fill("<b>no such thing");
  await status(page, "None of 9 skills");
  await page.getByRole("button", { name: "Clear" }).click();
  await page.waitForURL(varied);
  assert.equal((await names(page)).length, 9);
});

visit("filters by kind, PIN, network and writing combine, and come back with the address", async (page) => {
  await page.goto(`${varied}?kind=nonsense`);
  await page.getByLabel("Writing").selectOption("yes");
  assert.deepEqual(await names(page), ["ship", "stack", "sweep"]);
  await page.getByLabel("Kind").selectOption("chores");
  await page.getByLabel("PIN").selectOption("no");
  await page.getByRole("link", { name: "sweep" }).click();
  await page.waitForURL(`${varied}sweep/`);
  await page.goBack();
  assert.equal(page.url(), `${varied}?kind=chores&pin=no&write=yes`);
  assert.deepEqual(await names(page), ["sweep"]);
  await page.goto(`${varied}?network=yes&write=no`);
  assert.deepEqual(await names(page), ["hear", "tickets"]);
});

visit("the keyboard alone searches, opens a skill, copies its command and reads a file", async (page) => {
  await page.goto(varied);
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Skip to the content");
  await page.keyboard.type("/ship");
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "stack");
  for (const key of ["ArrowUp", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(`${varied}ship/`);

  for (const key of ["Tab", "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await clipboard(page), "sudo aromba-verify install ship");
  await page.getByRole("link", { name: "Source of deploy" }).press("Enter");
  await page.locator(".source").getByText("'It failed'").waitFor();
});

visit("with no base URL, the setup command has the address that the page came from", async (page) => {
  await page.goto(varied);
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const { catalog } = await (await page.request.get(`${varied}index.json`)).json();
  assert.equal(await clipboard(page), `sudo aromba-verify init ${varied} --trust ${catalog}`);
});

visit("a line of source has an address that opens its file", async (page) => {
  await page.goto(`${varied}ship/#chores/deploy.sh:2`);
  assert.equal(await page.locator(":target").innerText(), "# /// chore\n");
  await page.locator('[id="chores/deploy.sh:4"]').click({ position: { x: 20, y: 8 } });
  await page.waitForURL(`${varied}ship/#chores/deploy.sh:4`);
});

visit("a search covers every page of a long list, and says when it could not", async (page) => {
  await page.route("**/page-3.html", (route) => route.abort(), { times: 1 });
  await page.goto(`${long}?network=yes`);
  await status(page, "20 of 230 skills, but part of the list did not load");
  await page.getByRole("searchbox").fill("skill");
  await status(page, "23 of 230 skills");
  await page.getByLabel("Network").selectOption("");
  await page.getByRole("button", { name: "Show more" }).click();
  assert.deepEqual([(await names(page)).length, await focused(page)], [80, "skill-040"]);
  await page.getByRole("searchbox").fill("229");
  await page.getByRole("link", { name: "skill-229" }).click();
  await page.waitForURL(`${long}skill-229/`);
});

visit("without JavaScript all can be read, and no dead control shows", async (page) => {
  await page.goto(long);
  assert.equal(await page.locator("button:visible, input:visible").count(), 0);
  await page.getByRole("link", { name: "3", exact: true }).click();
  await page.getByRole("link", { name: "skill-220" }).click();
  await page.getByText("Can reach any host").waitFor();
  await page.locator("summary", { hasText: "chores/hello.sh" }).click();
  await page.getByText("echo hello from skill-220").waitFor();
}, { javaScriptEnabled: false });

visit("axe finds no violation in either theme", async (page) => {
  const urls = [...(await pagesOf(page, varied)), official, `${official}nginx/`, `${long}page-3.html?q=22`];
  for (const url of urls) {
    await unfold(page, url);
    await page.evaluate(axe.source);
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      // Only colors differ between the themes.
      const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
      const options = JSON.stringify({ runOnly, preload: false, resultTypes: ["violations"] });
      await page.emulateMedia({ colorScheme });
      /** @type {axe.Result[]} */
      const violations = await page.evaluate(`axe.run(${options}).then((all) => all.violations)`);
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], `${url}, ${colorScheme}`);
    }
  }
});

visit("no page scrolls sideways at 360 px", async (page) => {
  for (const url of [...(await pagesOf(page, varied)), ...(await pagesOf(page, official)), long]) {
    await unfold(page, url);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, url);
  }
}, { viewport: { width: 360, height: 740 } });

visit("the policy stops markup that got into a page from running or loading", async (page, faults) => {
  const planted = `<script>window.ran = 1</script><img src="${long}assets/icon.svg" onerror="window.ran = 1"><style>h1 { display: none }</style>`;
  await page.route(`${varied}ship/`, async (route) => {
    const html = await (await route.fetch()).text();
    await route.fulfill({ contentType: "text/html", body: html.replace("</main>", `${planted}</main>`) });
  });
  await page.goto(`${varied}ship/`);
  assert.deepEqual(await page.evaluate(() => ["ran" in window, document.images[0].naturalWidth]), [false, 0]);
  assert.ok(await page.locator("h1").isVisible());
  assert.notDeepEqual(faults.splice(0), []);
});

visit("the 404 page is styled at any depth", async (page) => {
  assert.equal((await page.goto(`${official}a/b/c/`))?.status(), 404);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).display), "flex");
});

visit("the feed and the sitemap are well-formed XML", async (page) => {
  for (const [url, item] of [[`${varied}feed.xml`, "entry"], [`${official}feed.xml`, "entry"], [`${official}sitemap.xml`, "url"]]) {
    const count = await page.evaluate(([xml, tag]) => {
      const parsed = new DOMParser().parseFromString(xml, "application/xml");
      return parsed.querySelector("parsererror") ? 0 : parsed.querySelectorAll(tag).length;
    }, [await (await page.request.get(url)).text(), item]);
    assert.ok(count > 1, url);
  }
});
