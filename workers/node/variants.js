// Mutants and line tracing.
"use strict";

const fs = require("node:fs");
const { Session } = require("node:inspector");
const { Module, register } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isModuleNamespaceObject } = require("node:util").types;

const { homeOf, isModuleFile, isTypeScript } = require("./files.js");
const { changeVariant, prepareImport, requireHere } = require("./imports.js");

/** An ES module cannot be loaded twice, so this hook serves one variant for the life of the process. */
const HOOK = `let variant;
export const initialize = (data) => { variant = data; };
export async function load(url, context, next) {
  const loaded = await next(url, context);
  return url === variant.url && loaded.format === "module" ? { ...loaded, source: variant.text } : loaded;
}`;

const usualCompile = Reflect.get(Module.prototype, "_compile");
const usualRead = fs.readFileSync;
/** The sites that traced code has passed since they were last reported. @type {Set<number>} */
const hits = new Set();

/** The files that have been loaded and not yet reported. @type {string[] | undefined} */
let newFiles;

/** Only the engine knows them all: `require.cache` has no ES modules. */
function watchFiles(session = new Session()) {
  /** @type {string[]} */
  const files = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    if (url.startsWith("file:///")) files.push(fileURLToPath(url));
    else if (url.startsWith("/")) files.push(url);
  });
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
  return files;
}

function loadedFiles() {
  const session = new Session();
  const files = watchFiles(session);
  session.disconnect();
  return { files };
}

/** One of the project's modules that no `require` loaded, or that is an ES module, would outlast a change. @param {NodeJS.Module | undefined} loaded */
function isHeldByEsModule(loaded) {
  if (!loaded || loaded.filename?.includes("/node_modules/")) return false;
  return loaded.parent === undefined || isModuleNamespaceObject(loaded.exports);
}

/** @param {{path: string, text: string, traces: boolean}} request */
function vary({ path, text, traces }) {
  const hookIntoImports = () => register(`data:text/javascript,${encodeURIComponent(HOOK)}`, { data: { url: pathToFileURL(path).href, text } });
  if (Object.values(requireHere.cache).some(isHeldByEsModule) || !changeVariant({ path, hookIntoImports })) return { restart: true };
  if (traces) newFiles ??= watchFiles();
  // CommonJS may import it too, at any time.
  if (isModuleFile(path, text)) prepareImport();
  Reflect.set(fs, "readFileSync", (/** @type {any} */ file, /** @type {any} */ options) =>
    file === path ? text : usualRead(file, options),
  );
  // Node reads the CommonJS that an ES module imports in another way.
  /** @this {Module} @param {string} code @param {string} file @param {unknown[]} rest */
  function compile(code, file, ...rest) {
    return usualCompile.call(this, file === path && !isTypeScript(file) ? text : code, file, ...rest);
  }
  Reflect.set(Module.prototype, "_compile", compile);
  for (const file of Object.keys(requireHere.cache)) {
    if (!file.includes("/node_modules/") || (homeOf(path) && file.startsWith(homeOf(path)))) delete requireHere.cache[file];
  }
  hits.clear();
  Reflect.set(globalThis, "mumt_hit", (/** @type {number} */ site) => hits.add(site));
  return {};
}

function takeHits() {
  const reply = { hits: [...hits], files: newFiles?.splice(0) };
  hits.clear();
  return reply;
}

module.exports = { loadedFiles, takeHits, vary };
