// Mutants and line tracing. It runs inside the Node worker, which passes it its own helpers.
"use strict";

const fs = require("node:fs");
const { Session } = require("node:inspector");
const { Module, register } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isModuleNamespaceObject } = require("node:util").types;

/** An ES module cannot be loaded twice, so this hook serves one variant for the life of the process. */
const HOOK = `let variant;
export const initialize = (data) => { variant = data; };
export async function load(url, context, next) {
  const loaded = await next(url, context);
  return url === variant.url && loaded.format === "module" ? { ...loaded, source: variant.text } : loaded;
}`;

const usualCompile = Reflect.get(Module.prototype, "_compile");

/** The files that have been loaded and not yet reported. @type {string[] | undefined} */
let newFiles;

/** Only the engine knows them all: `require.cache` has no ES modules. */
function watchFiles() {
  const [session, files] = [new Session(), /** @type {string[]} */ ([])];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    if (url.startsWith("file:///")) files.push(fileURLToPath(url));
    else if (url.startsWith("/")) files.push(url);
  });
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  return files;
}

/** One of the project's modules that no `require` loaded, or that is an ES module, would outlast a change. @param {NodeJS.Module | undefined} loaded */
function isHeldByEsModule(loaded) {
  if (!loaded || loaded.filename?.includes("/node_modules/")) return false;
  return loaded.parent === undefined || isModuleNamespaceObject(loaded.exports);
}

/** @param {{path: string, text: string, traces: boolean}} request @param {import("./worker.js").Helpers} worker */
module.exports = async function vary({ path, text, traces }, { state, handlers, isTypeScript }) {
  if (state.hasImported || Object.values(require.cache).some(isHeldByEsModule)) return { restart: true };
  if (traces) newFiles ??= watchFiles();
  state.variant = { path };
  state.beforeImport = () => {
    const data = { url: pathToFileURL(path).href, text };
    register(`data:text/javascript,${encodeURIComponent(HOOK)}`, { data });
  };
  // CommonJS may import it too, at any time.
  if (path.endsWith(".mjs") || (path.endsWith(".js") && /^\s*export\s/m.test(text))) {
    state.beforeImport();
    state.hasImported = true;
  }
  const read = (state.usualRead ??= fs.readFileSync);
  Reflect.set(fs, "readFileSync", (/** @type {any} */ file, /** @type {any} */ options) =>
    file === path ? text : read(file, options),
  );
  // Node reads the CommonJS that an ES module imports in another way.
  /** @this {Module} @param {string} code @param {string} file @param {unknown[]} rest */
  function compile(code, file, ...rest) {
    return usualCompile.call(this, file === path && !isTypeScript(file) ? text : code, file, ...rest);
  }
  Reflect.set(Module.prototype, "_compile", compile);
  const home = /^.*\/node_modules\/[^/]+\//.exec(path)?.[0];
  for (const file of Object.keys(require.cache)) {
    if (!file.includes("/node_modules/") || (home && file.startsWith(home))) delete require.cache[file];
  }
  const hits = new Set();
  Reflect.set(globalThis, "mumt_hit", (/** @type {number} */ site) => hits.add(site));
  handlers.hits = async () => {
    const reply = { hits: [...hits], files: newFiles?.splice(0) };
    hits.clear();
    return reply;
  };
  return {};
};
