// Copy buttons, the catalog's address, and links to lines. Every page can be read without any of it.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
const all = (selector, within = document) => [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];

/** Where the build was given no address, the catalog is where this script came from. */
function fillInAddress() {
  const catalog = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  if (!catalog.protocol.startsWith("http")) return;
  // It is pasted into root shells, so all that a shell could act on is encoded.
  const address = (catalog.origin + catalog.pathname).replace(/[^\w%./:@[\]~-]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  for (const place of all("[data-address]")) place.replaceWith(address);
}

/** @param {HTMLElement} button */
async function copy(button) {
  const [code] = all("code", button.parentElement ?? document);
  const [label] = all("span", button);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    label.textContent = "Copied";
  } catch {
    // There is no clipboard over plain HTTP.
    getSelection()?.selectAllChildren(code);
    label.textContent = "Selected";
  }
  for (const leaving of ["blur", "pointerleave"]) button.addEventListener(leaving, () => (label.textContent = "Copy"), { once: true });
}

/** @param {string} hash Opens the file that this leads to or into. */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  const file = target?.closest("details");
  if (!file || file.open) return;
  file.open = true;
  target?.scrollIntoView();
}

/** @param {MouseEvent} event */
function onClick({ target, offsetX }) {
  if (!(target instanceof HTMLElement)) return;
  const button = target.closest("[data-copy]");
  if (button instanceof HTMLElement) void copy(button);
  if (target.matches(".source span") && offsetX < parseFloat(getComputedStyle(target, "::before").width)) {
    const top = scrollY;
    location.replace(`#${target.id}`);
    scrollTo(0, top);
  }
  // No `hashchange` comes when the address has this hash already.
  if (target instanceof HTMLAnchorElement && target.href === location.href) reveal(target.hash);
}

fillInAddress();
reveal(location.hash);
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("click", onClick);
