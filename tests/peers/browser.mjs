// Uses an HTML report in headless Chromium, as a reviewer would.
//
//   browser.mjs CHROMIUM PAGE SCENARIO [ARGUMENT]

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

/** @type {Record<string, (page: Page, argument: string) => Promise<void>>} */
const scenarios = {
  /** A failing run of several rules and files, one of them skipped. */
  async review(page) {
    assert.equal(await page.innerText("h1"), "Needs revision");
    assert.match(await page.innerText("#why"), /required findings? in .* security\.eval/);
    assert.match(await page.innerText("#coverage"), /checked, 1 skipped/);
    assert.match((await page.textContent("#skipped")) ?? "", /main\.rb/);
    const opened = page.locator(".finding[open]");
    await opened.locator(".trail").waitFor();
    assert.deepEqual(await opened.locator(".trail h3").allTextContents(), ["Source", "Guidance", "Rule"]);
    assert.match(await opened.locator("mark").innerText(), /eval/);

    const all = await rows(page).count();
    await page.selectOption("#status", "advisory");
    assert.deepEqual(await distinct(page, ".finding .tag"), ["advisory"]);
    await page.selectOption("#status", "");
    await page.selectOption("#rule", "security.eval");
    assert.deepEqual(await distinct(page, ".finding .rule"), ["security.eval"]);
    await page.selectOption("#rule", "");
    await page.fill("#file", "no such file");
    assert.equal(await page.innerText("#matches"), `0 of ${all}`);

    const widths = await page.locator("#fuel rect").evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    assert.ok(widths.length > 1 && widths[0] > 100, `${widths}`);
    assert.deepEqual(widths, widths.toSorted((a, b) => b - a));
    await page.fill("#file", "");
    await readableInBothThemes(page);
    await page.setViewportSize({ width: 375, height: 700 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
  },

  /** 10,000 findings, a hundred in each of the files f0.js to f99.js, by keyboard alone. */
  async crowd(page) {
    assert.equal(await page.innerText("#matches"), "10,000 of 10,000");
    assert.equal(await rows(page).count(), 100);
    await page.keyboard.press("/");
    await page.keyboard.type("f7");
    assert.equal(await page.innerText("#matches"), "1,100 of 10,000");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.locator(".finding[open] .body").waitFor();

    await page.focus("#more");
    await page.keyboard.press("Enter");
    assert.equal(await rows(page).count(), 200);
    assert.ok(await rows(page).nth(100).locator("summary").evaluate((row) => row === document.activeElement));
  },

  /** Every place that shows the hostile text shows it as text. */
  async hostile(page, markup) {
    await page.locator("details").evaluateAll((all) => all.forEach((one) => one.setAttribute("open", "")));
    await rows(page).last().locator(".body").waitFor();
    for (const place of [".place", ".message", ".body dd", ".trail .guidance", "#skipped li"]) {
      assert.ok((await distinct(page, place)).some((text) => text.includes(markup)), place);
    }
    assert.equal(await page.locator("img, main script, a[href^=javascript]").count(), 0);
    assert.doesNotMatch(await page.innerText("main"), /[^\P{Cc}\t\n]|\p{Bidi_Control}/u);
  },

  /** The page of `lmp dashboard`: four runs of one repository, and an exception whose reason is markup. */
  async dashboard(page) {
    assert.equal(await page.innerText("#why"), "4 runs in 1 repository, with 1 exception and 2 untrusted records");
    const fills = await page.locator("#days rect").evaluateAll((bars) => bars.map((bar) => getComputedStyle(bar).fill));
    assert.equal(new Set(fills).size, 2);
    assert.match(await page.innerText("#exceptions"), /github:ada.*<img src=x>/s);
    assert.equal(await page.locator("img, script").count(), 0);
    await readableInBothThemes(page);
    await page.setViewportSize({ width: 375, height: 700 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
  },

  /** Not a test: the picture in the README. */
  async screenshot(page, path) {
    await page.setViewportSize({ width: 1100, height: 760 });
    await page.screenshot({ path });
  },
};

/** @param {Page} page */
function rows(page) {
  return page.locator(".finding");
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function distinct(page, selector) {
  return [...new Set(await page.locator(selector).allTextContents())];
}

/**
 * All text has the contrast that WCAG's level AA asks for, and the two themes differ.
 * @param {Page} page
 */
async function readableInBothThemes(page) {
  const backgrounds = [];
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    const pairs = await page.locator("main *:not(option)").evaluateAll((nodes) =>
      nodes.map((node) => {
        let behind = node;
        while (behind.parentElement && getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") {
          behind = behind.parentElement;
        }
        return [node.textContent, getComputedStyle(node).color, getComputedStyle(behind).backgroundColor];
      }),
    );
    for (const [text, ink, paper] of pairs.filter(([text]) => text)) {
      const [darker, lighter] = [ink, paper].map(luminance).sort((a, b) => a - b);
      assert.ok((lighter + 0.05) / (darker + 0.05) >= 4.5, `${ink} on ${paper}: ${text}`);
    }
    backgrounds.push(luminance(pairs[0][2]));
  }
  assert.ok(backgrounds[0] > 0.5 && backgrounds[1] < 0.1, `${backgrounds}`);
}

/** @param {string} color as `rgb(r, g, b)` */
function luminance(color) {
  const [red, green, blue] = (color.match(/\d+/g) ?? [])
    .map((byte) => Number(byte) / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const [executablePath, file, scenario, argument] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  timeout: 120_000,
});
try {
  const address = pathToFileURL(file).href;
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("request", (request) => request.url() === address || surprises.push(request.url()));
  await page.goto(address);
  await scenarios[scenario](page, argument);
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
