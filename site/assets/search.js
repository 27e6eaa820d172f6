// Search and filters for the list. It is served in one file with page.js, and uses its `all`.

/** Rows that a search shows at a time: few enough to lay out between two keystrokes. */
const BATCH = 40;
const PAGES_BETWEEN_UPDATES = 10;

/**
 * A row of the list, with what a search needs to know of it.
 * @typedef {{row: HTMLElement, name: string, text: string, traits: Record<string, string | undefined>}} Skill
 */

/**
 * @param {Document} page
 * @returns {Skill[]}
 */
function skillsOf(page) {
  return all(".rows > li", page).map((row) => {
    const has = (/** @type {string} */ trait) => (row.querySelector(`.${trait}`) ? "yes" : "no");
    return {
      row,
      name: row.querySelector("a")?.textContent ?? "",
      text: `${row.firstElementChild?.textContent} ${row.dataset.keywords}`.toLowerCase(),
      traits: { kind: row.dataset.kind, pin: has("pin"), network: has("network"), write: has("write") },
    };
  });
}

/** @param {(Skill[] | null | undefined)[]} lists `concat` is many times faster than `flat`. */
const joined = (lists) => /** @type {Skill[]} */ ([]).concat(...lists.map((list) => list ?? []));

/**
 * The skills that have every word and every trait, those named like the query first.
 * @param {Skill[]} skills
 * @param {URLSearchParams} wanted
 */
function matching(skills, wanted) {
  const words = (wanted.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const traits = [...wanted].filter(([key]) => key !== "q");
  const name = words.join("-");
  /** @type {Skill[][]} */
  const ranks = [[], [], [], []];
  for (const skill of skills) {
    if (traits.some(([key, value]) => skill.traits[key] !== value)) continue;
    if (!words.every((word) => skill.text.includes(word))) continue;
    const at = skill.name.indexOf(name);
    ranks[skill.name === name ? 0 : at === 0 ? 1 : at > 0 ? 2 : 3].push(skill);
  }
  return joined(ranks);
}

/**
 * Another page of the list. It comes as an inert document, so that no string is ever made into markup here.
 * @param {string} url
 * @returns {Promise<Skill[] | null>} Null if it could not be had.
 */
function fetchSkills(url) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("GET", url);
    request.responseType = "document";
    request.onloadend = () => resolve(request.status === 200 && request.response ? skillsOf(request.response) : null);
    request.send();
  });
}

/** Search and filters. The form is their state, and the address its copy. */
class Finder {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
    this.fields = /** @type {HTMLInputElement[]} */ (all("[name]", form));
    this.list = all(".rows")[0];
    this.status = all("[role=status]")[0];
    this.clear = all("[data-clear]")[0];
    this.more = all("[data-more]")[0];
    this.total = this.status.textContent;
    this.own = skillsOf(document);
    this.links = /** @type {HTMLAnchorElement[]} */ (all(".pages a"));
    /** @type {(Skill[] | null | undefined)[]} Each page's skills: undefined until it has come, null if it failed. */
    this.pages = this.links.length ? this.links.map((link) => (link.hasAttribute("aria-current") ? this.own : undefined)) : [this.own];
    this.isFetching = false;
    this.shown = BATCH;
    this.saving = 0;
  }

  start() {
    const [query] = this.fields;
    const given = new URLSearchParams(location.search);
    for (const field of this.fields) field.value = given.get(field.name) ?? "";
    // A value that is not among a filter's options leaves it with none chosen.
    for (const field of this.fields) field.value ||= "";
    if (this.wanted().size) this.change();

    this.form.addEventListener("focusin", () => void this.fetchRest());
    this.form.addEventListener("input", () => this.change());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (query.value.trim()) all("a", this.list)[0]?.click();
    });
    this.clear.addEventListener("click", () => {
      this.form.reset();
      this.change();
      query.focus();
    });
    this.more.addEventListener("click", () => {
      this.shown += BATCH;
      this.show();
      all("a", this.list)[this.shown - BATCH].focus();
    });
    this.list.addEventListener("click", () => this.save());
    document.addEventListener("keydown", (event) => this.steer(event));
  }

  wanted() {
    return new URLSearchParams(this.fields.filter((field) => field.value.trim()).map((field) => [field.name, field.value]));
  }

  change() {
    this.shown = BATCH;
    void this.fetchRest();
    this.show();
    // Browsers limit how often the address may change.
    clearTimeout(this.saving);
    this.saving = setTimeout(() => this.save(), 150);
  }

  save() {
    const url = new URL(location.href);
    url.search = this.wanted().toString();
    history.replaceState(null, "", url);
  }

  /** Fetches the list's other pages, two at a time, so that reading them never holds up a keystroke for long. */
  async fetchRest() {
    if (this.isFetching || this.pages.every(Boolean)) return;
    this.isFetching = true;
    const waiting = [...this.links.entries()].filter(([at]) => !this.pages[at]).values();
    const work = async () => {
      for (const [at, link] of waiting) {
        this.pages[at] = await fetchSkills(link.href);
        if (at % PAGES_BETWEEN_UPDATES === 0) this.show();
      }
    };
    await Promise.all([work(), work()]);
    this.isFetching = false;
    this.show();
  }

  show() {
    const wanted = this.wanted();
    const isIdle = wanted.size === 0;
    const found = isIdle ? this.own : matching(joined(this.pages), wanted);
    const rows = (isIdle ? found : found.slice(0, this.shown)).map((skill) => skill.row);
    // Rows that stay are left alone, so that they keep their layout and the focus.
    const kept = new Set(rows);
    for (const row of all(":scope > li", this.list)) if (!kept.has(row)) row.remove();
    rows.forEach((row, at) => this.list.children[at] === row || this.list.insertBefore(row, this.list.children[at] ?? null));

    const caveat = this.pages.includes(undefined) ? " so far…" : this.pages.includes(null) ? ", but part of the list did not load" : "";
    const status = isIdle ? this.total : `${found.length || "None"} of ${this.total}${caveat}`;
    // A screen reader announces every write.
    if (this.status.textContent !== status) this.status.textContent = status;
    this.clear.hidden = isIdle;
    this.more.hidden = rows.length === found.length;
    for (const pages of all(".pages")) pages.hidden = !isIdle;
  }

  /** @param {KeyboardEvent} event `/` leads to the search box, and the arrows from there through the list. */
  steer(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const [query] = this.fields;
    const stops = [query, ...all("a", this.list)];
    const at = stops.findIndex((stop) => stop === event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = event.key === "/" && at !== 0 ? query : step && at >= 0 && stops[at + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }
}

for (const form of document.forms) new Finder(form).start();
