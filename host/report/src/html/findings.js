// Filters the findings and shows a page of them at a time. All data is untrusted: it reaches the
// document only as text nodes, through `element`.

/**
 * @typedef {{ path: string, line: number, column: number, message: string }} Place
 * @typedef {Place & { ruleId: string, label: string, review: boolean, observed: string, expected: string,
 *   remediation: string, fingerprint: string, needsApproval: boolean, suppression?: string,
 *   related?: Place[], source: [string, string, string] | null }} Finding
 * @typedef {{ publisher: string, title: string, url: string | null, interpretation: string }} Source
 * @typedef {{ sources: Source[], preference: string, guidance: string }} Trail
 * @typedef {{ id: string, mind: string, severity: string, summary: string, trail: Trail }} Rule
 */

const PAGE = 100;

/** Controls and the marks that reorder or hide text. Tabs and line feeds stay. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu;

/** @type {{ findings: Finding[], rules: Rule[] }} */
const data = JSON.parse(byId("data").textContent ?? "");

if (data.findings.length > 0) {
  start();
}

function start() {
  const status = /** @type {HTMLSelectElement} */ (byId("status"));
  const rule = /** @type {HTMLSelectElement} */ (byId("rule"));
  const file = /** @type {HTMLInputElement} */ (byId("file"));
  const [list, more] = [byId("list"), byId("more")];
  let matches = data.findings;

  function showMore() {
    const shown = list.childElementCount;
    const rows = matches.slice(shown, shown + PAGE).map(row);
    list.append(...rows);
    const left = matches.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show ${Math.min(left, PAGE)} more of ${number(left)}`;
    return rows[0];
  }

  function filter() {
    const part = file.value.toLowerCase();
    matches = data.findings.filter(
      (finding) =>
        (status.value === "" || finding.label === status.value) &&
        (rule.value === "" || finding.ruleId === rule.value) &&
        finding.path.toLowerCase().includes(part),
    );
    byId("matches").textContent = `${number(matches.length)} of ${number(data.findings.length)}`;
    list.replaceChildren();
    return showMore();
  }

  offer(status, data.findings.map((finding) => finding.label));
  offer(rule, data.findings.map((finding) => finding.ruleId).sort());
  for (const control of [status, rule, file]) {
    control.addEventListener("input", filter);
  }
  more.addEventListener("click", () => showMore()?.querySelector("summary")?.focus());
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== file) {
      event.preventDefault();
      file.focus();
    }
  });
  const first = filter();
  if (first && data.findings[0].label === "required") {
    first.open = true;
  }
}

/**
 * Fills a menu with each value and how often it occurs.
 * @param {HTMLSelectElement} menu
 * @param {string[]} values
 */
function offer(menu, values) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of values) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  menu.add(new Option("all", ""));
  for (const [value, count] of counts) {
    menu.add(new Option(`${visible(value)} (${number(count)})`, value));
  }
}

/** @param {Finding} finding */
function row(finding) {
  const summary = element(
    "summary",
    "",
    element("span", `tag ${finding.label}`, finding.label),
    prose("span", "message", finding.message),
    element("code", "place", place(finding)),
    element("code", "rule", finding.ruleId),
  );
  const details = element("details", "finding", summary);
  details.addEventListener("toggle", () => details.append(body(finding)), { once: true });
  return details;
}

/** @param {Finding} finding */
function body(finding) {
  const facts = [
    [finding.review ? "Before" : "Expected", finding.expected],
    ["After", finding.review ? finding.observed : ""],
    ["Remediation", finding.remediation],
    ...(finding.related ?? []).map((related) => ["See", `${place(related)} ${related.message}`]),
    ["lmp-allow", finding.suppression ?? ""],
    ["Needs approval", finding.needsApproval ? finding.fingerprint : ""],
  ].filter(([, text]) => text !== "");
  const rule = data.rules.find(({ id }) => id === finding.ruleId);
  const [before, marked, after] = finding.source ?? [];
  return element(
    "div",
    "body",
    finding.source && element("pre", "", before, element("mark", "", marked), after),
    element(
      "dl",
      "",
      ...(finding.review || finding.observed === "" || finding.observed === marked
        ? []
        : [element("dt", "", "Observed"), element("dd", "", element("code", "", finding.observed))]),
      ...facts.flatMap(([name, text]) => [element("dt", "", name), prose("dd", "", text)]),
    ),
    rule && trail(rule),
  );
}

/**
 * The three layers of a Mind, kept apart.
 * @param {Rule} rule
 */
function trail(rule) {
  const { sources, preference, guidance } = rule.trail;
  /** @type {(title: string, ...content: HTMLElement[]) => HTMLElement} */
  const step = (title, ...content) => element("li", "", element("h3", "", title), ...content);
  // In Markdown, a line break before a word is a space.
  const unwrapped = guidance.trim().replace(/(?<=\S)\n *(?=\p{L}|`[^`])/gu, " ");
  const cited = sources.map((source) =>
    element("p", "", citation(source), `, ${source.publisher}: `, prose("span", "", source.interpretation)),
  );
  return element(
    "ol",
    "trail",
    step(
      "Source",
      ...(cited.length > 0 ? cited : [element("p", "quiet", "None is cited.")]),
      prose("p", "", preference && `Preference: ${preference}`),
    ),
    step("Guidance", prose("p", "guidance", unwrapped || "None is linked.")),
    step(
      "Rule",
      element("p", "", element("code", "", rule.id), ` is ${rule.severity} in ${rule.mind}.`),
      prose("p", "", rule.summary),
    ),
  );
}

/**
 * Only web addresses become links.
 * @param {Source} source
 */
function citation({ title, url }) {
  if (url === null || !/^https?:\/\//.test(url)) {
    return element("b", "", title);
  }
  const link = element("a", "", title);
  link.href = link.title = url;
  return link;
}

/**
 * Sets what stands between backticks as code. No other Markdown is read.
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {string} text
 */
function prose(tag, className, text) {
  const parts = text.split(/`([^`\n]+)`/);
  return element(tag, className, ...parts.map((part, index) => (index % 2 ? element("code", "", part) : part)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string | null | undefined)[]} children
 */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children) {
    node.append(typeof child === "string" ? visible(child) : (child ?? ""));
  }
  return node;
}

/** @param {string} text */
function visible(text) {
  return text.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** @param {Place} at */
function place({ path, line, column }) {
  return `${path.replaceAll("\n", "\\n")}:${line}:${column}`;
}

/** @param {number} amount */
function number(amount) {
  return amount.toLocaleString("en");
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
