// Runs TypeScript with no build step. A file is an ES module or CommonJS, as its name and its package say.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const nodeModule = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { compileFunction } = require("node:vm");

const { sourceOf } = require("./classes.js");
const { homeOf, isTypeScript, noteCompiled, originalLine } = require("./files.js");
const { NEEDS_IMPORT, currentVariant, importFrom, noteImported, prepareImport, requireHere } = require("./imports.js");
const { META, syntaxError, transpilerFor } = require("./transpilers.js");
const { isEsModule, resolveImport } = require("./tsconfig.js");

const GIVEN = ["exports", "require", "module", "__filename", "__dirname", META];

/** @typedef {{text: string, code: string, imports: Set<string>}} Unit */

/** Each file as it was last compiled. @type {Map<string, Unit>} */
const units = new Map();
/** Modules that only `import` could load, by importer and name. @type {Map<string, object>} */
const imported = new Map();
/** @type {import("./transpilers.js").Transpiler} */
let transpiler;
/** @type {((importing: Promise<any>) => Promise<any>) | undefined} */
let awaitImport;
/** Node keeps an ES module for good, so each variant of the code gets a run of its own, with new URLs. */
let run = { number: 0, variant: currentVariant() };

/** `require` cannot wait, so it throws this. The task is awaited, and the importers run again. */
class MustWait extends Error {
  /** @param {string} name @param {() => Promise<unknown>} task */
  constructor(name, task) {
    super(`\`${name}\` loads asynchronously, so it must be imported at the top of the file`);
    this.task = task;
  }
}

/** @param {() => any} run @returns {Promise<any>} */
async function runToEnd(run) {
  for (;;) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof MustWait)) throw error;
      await error.task();
    }
  }
}

/** @param {string} file */
function compile(file) {
  const text = fs.readFileSync(file, "utf8");
  const known = units.get(file);
  if (known?.text === text) return known;
  const { code, map } = transpiler.transpile(text, file);
  /** @type {Unit} */
  const unit = { text, code, imports: new Set() };
  units.set(file, unit);
  noteCompiled(file, { code, originalLine: lineFinder(map) });
  return unit;
}

/** @param {string | undefined} map a source map, which is read only if a line is wanted @returns {(line: number, column: number) => number} */
function lineFinder(map) {
  /** @type {nodeModule.SourceMap} */
  let lines;
  return (line, column) => {
    const entry = map ? (lines ??= new nodeModule.SourceMap(JSON.parse(map))).findEntry(line - 1, column - 1) : {};
    return "originalLine" in entry ? Number(entry.originalLine) + 1 : line;
  };
}

/** The text of an ES module for a TypeScript file. @param {string} file */
async function moduleText(file) {
  if (isEsModule(file)) return compile(file).code;
  const names = Object.keys(Object(await runToEnd(() => requireHere(file)))).filter((name) => name !== "default");
  const quoted = (/** @type {string} */ text) => JSON.stringify(text);
  const named = names.map((name, at) => `const v${at} = all[${quoted(name)}]; export { v${at} as ${quoted(name)} };`);
  return `import { createRequire } from "node:module";
    const all = createRequire(import.meta.url)(${quoted(file)}); export default all; ${named.join(" ")}`;
}

/** @param {string} importer @param {string} file */
function noteImport(importer, file) {
  if (isTypeScript(file)) units.get(importer)?.imports.add(file);
  // A new run would still get this one's JavaScript, and what that imports.
  else if (file && !homeOf(file)) noteImported();
}

/** Loads what only `import` can. @param {string} name @param {string} importer @returns {Promise<object>} */
function importAny(name, importer) {
  if (!isTypeScript(currentVariant()?.path ?? "")) prepareImport();
  if (path.isAbsolute(name) && name !== importer) noteImport(importer, name);
  awaitImport ??= require("./esm.js").hookIntoImports(moduleText, noteImport);
  const query = run.number === 0 ? "" : `?run=${run.number}`;
  return awaitImport(importFrom(isTypeScript(name) && path.isAbsolute(name) ? pathToFileURL(name).href + query : name, importer));
}

/** @param {string} file */
function requireFor(file) {
  const usual = nodeModule.createRequire(file);
  const requireOwn = (/** @type {string} */ written) => {
    const name = (!nodeModule.isBuiltin(written) && resolveImport(written, file)) || written;
    if (isTypeScript(name)) units.get(file)?.imports.add(name);
    const key = `${file}\0${name}`;
    try {
      return imported.get(key) ?? usual(name);
    } catch (error) {
      if (!NEEDS_IMPORT.includes(Object(error).code)) throw error;
      throw new MustWait(written, async () => imported.set(key, { __esModule: true, ...(await importAny(name, file)) }));
    }
  };
  return Object.assign(requireOwn, usual);
}

/** @param {string} code @param {string} file @returns {{body: Function, awaits: boolean}} */
function functionOf(code, file) {
  // An ES module may declare these names itself, and only `var` may repeat a parameter.
  const text = code.replace(/^const (?=(?:require|__filename|__dirname) =)/gm, "var   ").replace(/^#!/, "//");
  try {
    return { body: compileFunction(text, GIVEN, { filename: file }), awaits: false };
  } catch {
    // It may await at its top level.
  }
  try {
    return { body: compileFunction(`return async (${GIVEN}) => {\n${text}\n}`, [], { filename: file, lineOffset: -1 })(), awaits: true };
  } catch (error) {
    const { message, stack } = /** @type {Error} */ (error);
    throw syntaxError(message, file, originalLine(file, Number(/:(\d+)\n/.exec(stack ?? "")?.[1] ?? 1), Infinity));
  }
}

/** @param {NodeJS.Module} loading @param {string} file */
function runAsCommonJs(loading, file) {
  if (isEsModule(file)) throw Object.assign(new Error(`\`${path.relative(".", file)}\` is an ES module`), { code: "ERR_REQUIRE_ESM" });
  const { body, awaits } = functionOf(compile(file).code, file);
  const meta = { url: pathToFileURL(file).href, filename: file, dirname: path.dirname(file) };
  const start = () => body.call(loading.exports, loading.exports, requireFor(file), loading, file, meta.dirname, meta);
  if (!awaits) return start();
  throw new MustWait(path.relative(".", file), async () => {
    requireHere.cache[file] = loading;
    try {
      await runToEnd(() => ((loading.exports = {}), start()));
      loading.loaded = true;
    } finally {
      if (!loading.loaded) delete requireHere.cache[file];
    }
  });
}

/** Node's own transpiler leaves `import` and `export` as they are, so its loader has to run the result. */
function hookIntoNode() {
  const fileOf = (/** @type {string} */ url) => (url?.startsWith("file:") && isTypeScript(url) ? fileURLToPath(url) : undefined);
  Reflect.get(nodeModule, "registerHooks")({
    resolve(/** @type {string} */ name, /** @type {any} */ context, /** @type {Function} */ next) {
      const importer = fileOf(context.parentURL);
      const file = importer && !nodeModule.isBuiltin(name) && resolveImport(name, importer);
      if (!file) return next(name, context);
      if (isTypeScript(file)) units.get(importer)?.imports.add(file);
      return { url: pathToFileURL(file).href, shortCircuit: true };
    },
    load(/** @type {string} */ url, /** @type {any} */ context, /** @type {Function} */ next) {
      const file = fileOf(url);
      if (!file) return next(url, context);
      const { code } = compile(file);
      const isCommonJs = !isEsModule(file) && !/^\s*(import|export)\b/m.test(code) && /\bexports\b/.test(code);
      return { format: isCommonJs ? "commonjs" : "module", source: code, shortCircuit: true };
    },
  });
}

/** @param {string} file */
async function importTypeScript(file) {
  if (!transpiler) {
    transpiler = transpilerFor(file);
    if (!transpiler.makesCommonJs) hookIntoNode();
    else for (const extension of [".ts", ".mts", ".cts", ".tsx"]) requireHere.extensions[extension] = runAsCommonJs;
  }
  if (run.variant !== currentVariant()) {
    run = { number: run.number + 1, variant: currentVariant() };
    imported.clear();
  }
  if (transpiler.makesCommonJs) return isEsModule(file) ? importAny(file, file) : runToEnd(() => requireHere(file));
  noteImported();
  return importFrom(file, path.resolve("spec"));
}

/** The file that defines `found`, then the one that was named, then what the first imports. @param {string} file @param {Function} found */
function sourcesOf(file, found) {
  const reached = new Set([file]);
  for (const importer of reached) units.get(importer)?.imports.forEach((other) => reached.add(other));
  const source = sourceOf(found);
  const home = [...reached].find((other) => units.get(other)?.code.includes(source)) ?? file;
  return [...new Set([home, file, ...[...(units.get(home)?.imports ?? [])].sort()])];
}

/** The JavaScript that runs, which is what a function shows as its source. */
function compiledTexts() {
  return [...units.values()].map((unit) => unit.code);
}

module.exports = { compiledTexts, importTypeScript, sourcesOf };
