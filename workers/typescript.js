// Runs TypeScript with no build step. Files become CommonJS where they can, since only that can be loaded again for
// each mutant.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const nodeModule = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { compileFunction } = require("node:vm");

const { sourceOf } = require("./classes.js");
const { META, syntaxError, transpilerFor } = require("./transpilers.js");
const { resolveImport } = require("./tsconfig.js");
const { NEEDS_IMPORT, isTypeScript, state } = require("./worker.js");

const GIVEN = ["exports", "require", "module", "__filename", "__dirname", META];

/** @typedef {{text: string, code: string, map?: string, lines?: nodeModule.SourceMap, imports: Set<string>}} Unit */

/** Each file as it was last compiled. @type {Map<string, Unit>} */
const units = new Map();
/** Modules that only `import` could load, by importer and name. @type {Map<string, object>} */
const imported = new Map();
/** @type {import("./transpilers.js").Transpiler} */
let transpiler;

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
  let unit = units.get(file);
  if (unit?.text !== text) units.set(file, (unit = { text, ...transpiler.transpile(text, file), imports: new Set() }));
  return unit;
}

/** @param {string} file @param {number} line @param {number} column both of the compiled code, from 1 */
function originalLine(file, line, column) {
  const unit = units.get(file);
  if (!unit?.map) return line;
  unit.lines ??= new nodeModule.SourceMap(JSON.parse(unit.map));
  const entry = unit.lines.findEntry(line - 1, column - 1);
  return "originalLine" in entry ? entry.originalLine + 1 : line;
}

/** @param {string} name @param {string} importer @returns {Promise<object>} */
function importFrom(name, importer) {
  // `import` looks for a package from the file that it is written in.
  const host = /** @type {any} */ (new nodeModule.Module(importer));
  host._compile("module.exports = (name) => import(name)", `${importer}.cjs`);
  return host.exports(path.isAbsolute(name) ? pathToFileURL(name).href : name);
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
      throw new MustWait(written, async () => imported.set(key, { __esModule: true, ...(await importFrom(name, file)) }));
    }
  };
  return Object.assign(requireOwn, usual);
}

/** @param {string} code @param {string} file @returns {{run: Function, awaits: boolean}} */
function functionOf(code, file) {
  // An ES module may declare these names itself, and only `var` may repeat a parameter.
  const body = code.replace(/^const (?=(?:require|__filename|__dirname) =)/gm, "var   ").replace(/^#!/, "//");
  try {
    return { run: compileFunction(body, GIVEN, { filename: file }), awaits: false };
  } catch {
    // It may await at its top level.
  }
  try {
    return { run: compileFunction(`return async (${GIVEN}) => {\n${body}\n}`, [], { filename: file, lineOffset: -1 })(), awaits: true };
  } catch (error) {
    const { message, stack } = /** @type {Error} */ (error);
    throw syntaxError(message, file, originalLine(file, Number(/:(\d+)\n/.exec(stack ?? "")?.[1] ?? 1), Infinity));
  }
}

/** @param {NodeJS.Module} loading @param {string} file */
function runAsCommonJs(loading, file) {
  const { run, awaits } = functionOf(compile(file).code, file);
  const meta = { url: pathToFileURL(file).href, filename: file, dirname: path.dirname(file) };
  const start = () => run.call(loading.exports, loading.exports, requireFor(file), loading, file, meta.dirname, meta);
  if (!awaits) return start();
  throw new MustWait(path.relative(".", file), async () => {
    require.cache[file] = loading;
    try {
      await runToEnd(() => ((loading.exports = {}), start()));
      loading.loaded = true;
    } finally {
      if (!loading.loaded) delete require.cache[file];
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
      const isCommonJs = !/^\s*(import|export)\b/m.test(code) && /\bexports\b/.test(code);
      return { format: isCommonJs ? "commonjs" : "module", source: code, shortCircuit: true };
    },
  });
}

/** @param {string} file */
async function importTypeScript(file) {
  if (!transpiler) {
    transpiler = transpilerFor(file);
    state.originalLine = originalLine;
    state.compiledText = (name) => units.get(name)?.code;
    if (!transpiler.makesCommonJs) hookIntoNode();
    else for (const extension of [".ts", ".mts", ".cts", ".tsx"]) require.extensions[extension] = runAsCommonJs;
  }
  if (transpiler.makesCommonJs) return runToEnd(() => require(file));
  state.hasImported = true;
  return import(pathToFileURL(file).href);
}

/** The file that defines `found`, then the one that was named, then what the first imports. @param {string} file @param {Function} found */
function sourcesOf(file, found) {
  const reached = new Set([file]);
  for (const importer of reached) units.get(importer)?.imports.forEach((it) => reached.add(it));
  const source = sourceOf(found);
  const home = [...reached].find((it) => units.get(it)?.code.includes(source)) ?? file;
  return [...new Set([home, file, ...[...(units.get(home)?.imports ?? [])].sort()])];
}

/** The JavaScript that runs, which is what a function shows as its source. */
function compiledTexts() {
  return [...units.values()].map((unit) => unit.code);
}

module.exports = { compiledTexts, importTypeScript, sourcesOf };
