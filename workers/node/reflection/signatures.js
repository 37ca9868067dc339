// The `signatures` request: the functions of a module, each with its source and its comment. mumt reads those.
"use strict";

const path = require("node:path");

const { isClass, membersOf, sourceOf } = require("../classes.js");
const { find, importModule } = require("../loading.js");
const { encode } = require("../values.js");
const { declarationsOf } = require("./declarations.js");
const { commentOn, documentsOf, textsFrom } = require("./documents.js");
const { Bodies } = require("./meanings.js");

/** What functions have by nature, and the marks that compilers and Node leave on a module. */
const NOT_EXPORTS = ["length", "name", "prototype", "arguments", "caller", "module.exports"];

/** @typedef {{name: string, found: Function, role: string, class?: string, self?: any}} Entry `self` has the members of its `this`. */
/** @typedef {[name: string, reason: string][]} Skipped */

/** Each public value by name. A lazy export is a getter, which may be hidden or may throw. @param {any} exported @param {Skipped} skipped */
function exportsOf(exported, skipped) {
  /** @type {Map<string, any>} */
  const values = new Map(typeof exported === "function" ? [["default", exported]] : []);
  // Their members are listed with the class.
  if (isClass(exported)) return values;
  const owners = [exported, typeof exported?.default === "object" ? exported.default : undefined].filter(Boolean);
  for (const owner of owners) {
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (name[0] === "_" || values.has(name) || (NOT_EXPORTS.includes(name) && (typeof owner === "function" || name.includes(".")))) continue;
      try {
        if (name !== "default" || !owners.includes(owner[name]) || typeof owner[name] === "function") values.set(name, owner[name]);
      } catch (error) {
        skipped.push([name, `reading it throws: ${String(Object(error).message ?? error).split("\n")[0]}`]);
      }
    }
  }
  return values;
}

/** The name of each class: its own, if it is exported by several. @param {Map<string, any>} values */
function classesIn(values) {
  /** @type {Map<Function, string>} */
  const classes = new Map();
  for (const [name, value] of values) {
    if (!isClass(value) || (classes.has(value) && name !== value.name)) continue;
    classes.set(value, name === "default" && value.name && !values.has(value.name) ? value.name : name);
  }
  return classes;
}

/** @param {any} kind @param {string} owner its name @param {Skipped} skipped */
function entriesOfClass(kind, owner, skipped) {
  /** @type {Entry[]} */
  const entries = [{ name: owner, found: kind, role: "constructor", class: owner, self: kind.prototype }];
  const statics = new Set();
  for (const [name, { value }] of membersOf(kind)) {
    if (name[0] === "_" || typeof value !== "function" || value === kind) continue;
    statics.add(name);
    if (isClass(value)) skipped.push([`${owner}.${name}`, "it is a class inside another: ask for it by this name"]);
    else entries.push({ name: `${owner}.${name}`, found: value, role: "function", class: owner, self: kind });
  }
  for (const [name, { value, get }] of membersOf(kind.prototype)) {
    if (name[0] === "_" || (!get && typeof value !== "function")) continue;
    if (statics.has(name)) skipped.push([`${owner}.prototype.${name}`, "a static method has its name: call it on an object, in a relation"]);
    else entries.push({ name: `${owner}.${name}`, found: get ?? value, role: get ? "property" : "method", class: owner, self: kind.prototype });
  }
  return entries;
}

/** A class with no constructor of its own takes that of its parent. @param {Function} found @returns {Function} */
function definerOf(found) {
  const [source, parent] = [sourceOf(found), Object.getPrototypeOf(found)];
  return /^class\b/.test(source) && !/(?<![.\w$])constructor\s*\(/.test(source) && parent.prototype ? definerOf(parent) : found;
}

/** What names stand for in examples. A default export goes by its own name, or by the package's. @param {Entry[]} entries */
function namesFor(entries, packageName = "") {
  const names = new Map(Object.getOwnPropertyNames(globalThis).map((name) => [name, /** @type {any} */ ("foreign")]));
  const inCamelCase = packageName.replace(/^.*\//, "").replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  for (const { name, found, role } of entries) {
    if (name === "default") names.set(inCamelCase, { listed: name });
    if (name === "default" || role === "constructor") names.set(found.name, { listed: name });
  }
  for (const { name } of entries) names.set(name, { listed: name });
  names.delete("");
  return Object.fromEntries(names);
}

/** What was not asked for is listed as a helper. @param {{container: string, symbol: string}} request */
async function signatures(request) {
  const { exported, file } = await importModule(request.container);
  const { symbol } = request;
  const asked = symbol === "*" ? undefined : find(exported, request);
  /** @type {Skipped} */
  const skipped = [];
  const values = exportsOf(exported, skipped);
  const classes = classesIn(values);
  if (asked && !asked.takesReceiver && isClass(asked.found) && (symbol !== "default" || !classes.has(asked.found))) classes.set(asked.found, symbol);
  else if (asked && symbol.includes(".") && isClass(asked.owner)) classes.set(asked.owner, symbol.slice(0, symbol.lastIndexOf(".")));

  const entries = [...classes].flatMap(([kind, name]) => entriesOfClass(kind, name, skipped));
  for (const [name, value] of values) {
    if (typeof value !== "function") continue;
    if (!classes.has(value)) entries.push({ name, found: value, role: "function" });
    else if (![classes.get(value), "default"].includes(name)) skipped.push([name, `it is another name for \`${classes.get(value)}\``]);
  }
  const owner = asked && classes.get(asked.found);
  const isWanted = (/** @type {Entry} */ entry) => !asked || (owner ? entry.class === owner : entry.name === symbol);
  if (asked && !entries.some(isWanted)) {
    entries.push({ name: symbol, found: asked.found, role: asked.takesReceiver ? "method" : "function", class: classes.get(asked.owner) });
  }

  /** @type {string[]} */
  const failures = [];
  /** @template T @param {string} what @param {() => T} read */
  function attempt(what, read) {
    try {
      return read();
    } catch (error) {
      failures.push(`cannot read ${what}: ${error}`);
      return undefined;
    }
  }
  const [{ texts, files }, bodies] = [textsFrom(file), new Bodies()];
  const documents = file && path.isAbsolute(file) ? attempt(`the package of ${file}`, () => documentsOf(file)) : undefined;
  const functions = entries.map((entry) => {
    const { name, found, role, self } = entry;
    const definer = definerOf(found);
    const mayBeDrafted = isWanted(entry) || (classes.size > 0 && ["constructor", "function"].includes(role));
    return {
      name,
      role,
      class: entry.class,
      is_helper: !isWanted(entry),
      source: encode(sourceOf(definer)),
      arity: definer.length,
      docs: [...new Set([found, definer])].flatMap((documented) => commentOn(documented, texts) ?? []),
      bodies: mayBeDrafted ? attempt(`the code of ${name}`, () => bodies.add(definer, self)) : undefined,
    };
  });
  return {
    ...documents,
    file,
    files,
    functions,
    skipped: skipped.filter(([name]) => !asked || name.startsWith(`${owner}.`)),
    declarations: declarationsOf(request.container, file),
    names: namesFor(entries, documents?.package),
    bodies: bodies.described,
    failures,
  };
}

module.exports = { signatures };
