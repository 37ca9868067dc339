// Mutants and line tracing. It runs inside the Node worker, which passes it its own helpers.
"use strict";

const fs = require("node:fs");
const { register } = require("node:module");
const { pathToFileURL } = require("node:url");

/** An ES module cannot be loaded twice, so this hook serves one variant for the life of the process. */
const HOOK = `let variant;
export const initialize = (data) => { variant = data; };
export async function load(url, context, next) {
  const loaded = await next(url, context);
  return url === variant.url && loaded.format === "module" ? { ...loaded, source: variant.text } : loaded;
}`;

/** @param {{path: string, text: string}} request @param {import("./worker.js").Helpers} worker */
module.exports = async function vary({ path, text }, { state, handlers }) {
  if (state.hasImported) return { restart: true };
  state.beforeImport = () => {
    const data = { url: pathToFileURL(path).href, text };
    register(`data:text/javascript,${encodeURIComponent(HOOK)}`, { data });
  };
  const read = (state.usualRead ??= fs.readFileSync);
  Reflect.set(fs, "readFileSync", (/** @type {any} */ file, /** @type {any} */ options) =>
    file === path ? text : read(file, options),
  );
  const home = /^.*\/node_modules\/[^/]+\//.exec(path)?.[0];
  for (const file of Object.keys(require.cache)) {
    if (!file.includes("node_modules") || (home && file.startsWith(home))) delete require.cache[file];
  }
  const hits = new Set();
  Reflect.set(globalThis, "mumt_hit", (/** @type {number} */ site) => hits.add(site));
  handlers.hits = async () => {
    const reply = { hits: [...hits] };
    hits.clear();
    return reply;
  };
  return {};
};
