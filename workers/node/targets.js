// The `load` request, and the functions that it has loaded.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { isClass, isObject, sourceOf } = require("./classes.js");
const { homeOf, isTypeScript } = require("./files.js");
const { requireHere } = require("./imports.js");
const { checkCount, find, importModule } = require("./loading.js");

/** @typedef {{call: (...args: any[]) => any, found: Function, home: string, rejects: string[], hasObjects: boolean}} Target */
/** @typedef {{id: number, container: string, symbol: string, params: string[] | null, fixed: object,
 *   rejects: string[], bigint: boolean[], objects?: boolean, optional?: boolean}} LoadRequest */

/** @type {Map<number, Target>} */
const targets = new Map();

/** @param {number} id */
function targetOf(id) {
  const target = targets.get(id);
  if (!target) throw new Error(`the function ${id} is not loaded`);
  return target;
}

/** In the place of an argument that a call leaves out. */
const OMITTED = Symbol("omitted");

/** Works in place, so that `after` sees what the code does to a list. @param {any} value @returns {any} */
function withBigInts(value) {
  if (Array.isArray(value) || (value?.constructor === Object && !isObject(value))) {
    for (const key of Object.keys(value)) Reflect.set(value, key, withBigInts(value[key]));
  }
  return Number.isInteger(value) ? BigInt(value) : value;
}

/** @param {Function} found @param {any} owner @param {LoadRequest} request @returns {Target["call"]} */
function adapt(found, owner, { params, fixed, bigint, optional }) {
  const hasFixed = Object.keys(fixed).length > 0;
  if (params && !hasFixed && !bigint.includes(true) && !optional) return found.bind(owner);
  return (...args) => {
    const named = !params && args.at(-1)?.["**"] ? args.pop()["**"] : undefined;
    while (!hasFixed && args.at(-1) === OMITTED) args.pop();
    args = args.map((arg, at) => (arg === OMITTED ? undefined : (bigint[at] ?? bigint[0]) ? withBigInts(arg) : arg));
    // Keyword arguments are a last options object.
    if (hasFixed || named) args.push({ ...structuredClone(fixed), ...named });
    return found.apply(owner, args);
  };
}

/** @param {string} file */
function isUsers(file) {
  return path.isAbsolute(file) && !file.includes("node_modules");
}

/** @param {string} file @param {Function} found @returns {string[]} */
function sourcesOf(file, found) {
  if (isTypeScript(file)) return require("./typescript.js").sourcesOf(file, found);
  const required = (requireHere.cache[file]?.children ?? []).map((child) => child.filename);
  return [file, ...required.filter(isUsers).sort()];
}

/** @param {LoadRequest} request @param {(call: Target["call"]) => Target["call"]} wrap is for a debugger */
async function load(request, wrap = (call) => call) {
  const { exported, file } = await importModule(request.container);
  const { found, owner, takesReceiver } = find(exported, request);
  const constructs = !takesReceiver && isClass(found);
  let callable = found;
  if (constructs) {
    callable = (/** @type {any[]} */ ...args) => Reflect.construct(found, args);
  } else if (takesReceiver) {
    callable = Function.prototype.call.bind(found);
  } else if (request.params && file && isUsers(file) && !isTypeScript(file) && Object.keys(request.fixed).length === 0) {
    // A library's function that the file only passes on may have optional parameters of any style.
    const isOwn = fs.readFileSync(file, "utf8").includes(sourceOf(found));
    if (isOwn) checkCount(found, request.params.length, request.symbol);
  }
  const call = wrap(adapt(callable, owner, request));
  targets.set(request.id, { call, found, home: homeOf(file), rejects: request.rejects, hasObjects: request.objects ?? false });
  const calling = { is_property: String(found.name).startsWith("get "), is_async: found.constructor?.name === "AsyncFunction" };
  const compiled = file && isTypeScript(file) ? require("./compiled.js").takeCompiled() : undefined;
  return { compiled, sources: file ? sourcesOf(file, takesReceiver ? owner : found) : [], is_class: constructs || undefined, ...calling };
}

module.exports = { OMITTED, load, targetOf };
