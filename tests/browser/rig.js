// A static host on loopback, and a Chromium that can reach nothing else.

import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".xml": "application/xml" };

/**
 * Serves a catalog as GitHub Pages does: below a path, gzipped, and with `404.html` for what is missing.
 * @param {string} folder
 * @returns {Promise<string>} Its address.
 */
export async function serve(folder) {
  const prefix = "/some/where/";
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    const file = path.startsWith(prefix) ? await readFile(join(folder, path.slice(prefix.length))).catch(() => null) : null;
    const type = TYPES[file ? extname(path) : ".html"] ?? "application/octet-stream";
    response.writeHead(file ? 200 : 404, { "content-type": type, "content-encoding": "gzip" });
    response.end(await promisify(gzip)(file ?? (await readFile(join(folder, "404.html")))));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}${prefix}`;
}

/** Starts the browser that `CHROMIUM` names, or else the `chromium` on the path. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
  return chromium.launch({ executablePath, args });
}
