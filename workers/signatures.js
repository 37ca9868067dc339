// The `signatures` request, for `mumt init`. It runs inside the Node worker, which passes it its own helpers.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { isClass, membersOf } = require("./classes.js");
const { declarationsOf } = require("./declarations.js");
const { docsElsewhere, harvest, ifPossible, readDocuments, withVocabulary } = require("./harvest.js");
const { splitOutside } = require("./jsdoc.js");
const { definitionOf, paramsOf } = require("./parameters.js");
const { isFile } = require("./tsconfig.js");

const MOST_FILES = 2000;
/** What functions have by nature, and the marks that compilers and Node leave on a module. */
const NOT_EXPORTS = ["length", "name", "prototype", "arguments", "caller", "module.exports"];

/** @typedef {import("./jsdoc.js").Type} Type */
/** @typedef {{name: string, about: string, params: import("./parameters.js").Param[], role: string, class?: string, is_helper?: boolean,
 *   examples?: {args: object, source: string}[], raises?: string[]}} Signature */
/** @typedef {[name: string, reason: string][]} Skipped */
/** @typedef {{texts: string[], classes: Map<Function, string>, skipped: Skipped, documents: import("./documents.js").Documents,
 *   origins: Map<Signature, import("./harvest.js").Origin>}} Module */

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

/** The JavaScript that may define the module's functions. @param {string | undefined} file */
function textsFrom(file) {
  const files = new Set([file ?? ""]);
  /** @type {string[]} */
  const texts = [];
  const read = (/** @type {string} */ it) => (/\.[cm]?js$/.test(it) && isFile(it) ? fs.readFileSync(it, "utf8") : "");
  for (const it of files) {
    if (texts.push(read(it)) > MOST_FILES) break;
    // ES modules are in no cache.
    for (const [, name] of texts[texts.length - 1].matchAll(/\bfrom\s*["'](\.[^"']*)["']/g)) files.add(path.resolve(path.dirname(it), name));
  }
  return [...texts, ...Object.keys(require.cache).filter((it) => !files.has(it)).slice(0, MOST_FILES).map(read)];
}

/** The classes that a type needs. @param {Type} type @returns {string[]} */
function classesOf(type) {
  return type.kind === "object" ? [type.name ?? ""] : (type.of ?? []).flatMap(classesOf);
}

/** The name of what is made by a `return new` that ends there. @param {string} source */
function madeIn(source) {
  const returned = [...source.matchAll(/(?:\breturn|^[^{]*=>)\s*new\s+([\w$.]+)\s*\(/g)].at(-1);
  if (!returned) return undefined;
  const [expression] = splitOutside(source.slice(returned.index + returned[0].length - 1), ";");
  return /^\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*[.[]/.test(expression) ? undefined : returned[1].split(".").at(-1);
}

/** @param {Module} module @param {string} name @param {Function} found @param {string} role @param {string} [owner] @returns {Signature} */
function signatureOf(module, name, found, role, owner) {
  const definition = definitionOf(found, module.texts);
  const docs = [definition.doc, ...docsElsewhere(module.documents, name, found)].filter((it) => it.comment.trim());
  const doc = docs.find((it) => it.params.length > 0) ?? docs[0] ?? definition.doc;
  const isMinified = doc !== definition.doc && !/\n|, /.test(definition.source);
  const signature = signatureFrom(module, name, { ...definition, doc, isMinified }, role, owner);
  const kind = [...module.classes].find(([, it]) => it === owner)?.[0];
  module.origins.set(signature, { found, self: role === "function" ? kind : kind?.prototype, comments: [...new Set(docs.map((it) => it.comment))] });
  return signature;
}

/**
 * @param {Module} module @param {string} name @param {import("./parameters.js").Definition} definition
 * @param {string} role @param {string} [owner] @returns {Signature}
 */
function signatureFrom({ classes }, name, definition, role, owner) {
  const classNamed = (/** @type {string | undefined} */ written) => [...classes].find(([kind, it]) => written && [it, kind.name].includes(written))?.[1];
  const { about, returns, isPrivate } = definition.doc;
  const params = paramsOf(definition, (written) => (classNamed(written) ? { kind: "object", name: classNamed(written) } : undefined));
  if (role === "method" || role === "property") {
    const type = { kind: "object", name: owner };
    const typed = params.map((it) => (it.type.kind === "unknown" && /^(other|that|rhs)$/.test(it.name) ? { ...it, type } : it));
    return { name, about, params: [{ name: "self", type }, ...typed], role: isPrivate ? "private" : role, class: owner };
  }
  if (role === "constructor") return { name, about, params, role, class: owner };
  const made = returns ?? madeIn(definition.source);
  const isNamedAsFactory = made === undefined && /\.(from|of|create|parse)([A-Z]|$)/.test(name);
  const product = made === "this" || isNamedAsFactory ? owner : classNamed(made);
  // What needs an object of the class cannot make the first one.
  const isFactory = product && !params.some((it) => !it.optional && classesOf(it.type).includes(product));
  return { name, about, params, role: isPrivate && owner ? "private" : isFactory ? "factory" : role, class: isFactory ? product : owner };
}

/** @param {Module} module @param {any} kind @param {string} owner */
function signaturesOfClass(module, kind, owner) {
  const signatures = [signatureOf(module, owner, kind, "constructor", owner)];
  const statics = new Set();
  for (const [name, { value }] of membersOf(kind)) {
    if (name[0] === "_" || typeof value !== "function" || value === kind) continue;
    statics.add(name);
    if (isClass(value)) module.skipped.push([`${owner}.${name}`, "it is a class inside another: ask for it by this name"]);
    else signatures.push(signatureOf(module, `${owner}.${name}`, value, "function", owner));
  }
  for (const [name, { value, get }] of membersOf(kind.prototype)) {
    if (name[0] === "_" || (!get && typeof value !== "function")) continue;
    if (statics.has(name)) module.skipped.push([`${owner}.prototype.${name}`, "a static method has its name: call it on an object, in a relation"]);
    else signatures.push(signatureOf(module, `${owner}.${name}`, get ?? value, get ? "property" : "method", owner));
  }
  return signatures;
}

/** `wanted`, and the constructors and factories of the objects that they take. @param {Signature[]} wanted @param {Signature[]} all */
function withHelpers(wanted, all) {
  const listed = new Map(wanted.map((it) => [it.name, it]));
  for (const { params } of listed.values()) {
    const needed = params.flatMap((it) => classesOf(it.type));
    const makers = all.filter((it) => ["constructor", "factory"].includes(it.role) && needed.includes(it.class ?? ""));
    for (const maker of makers) if (!listed.has(maker.name)) listed.set(maker.name, { ...maker, is_helper: true });
  }
  return [...listed.values()];
}

/** @param {{container: string, symbol: string}} request @param {import("./worker.js").Helpers} worker */
module.exports = async function signatures(request, { importModule, find, isTypeScript }) {
  const { exported, file } = await importModule(request.container);
  const { symbol } = request;
  const asked = symbol === "*" ? undefined : find(exported, request);
  /** @type {Skipped} */
  const skipped = [];
  const values = exportsOf(exported, skipped);
  const classes = classesIn(values);
  if (asked && !asked.takesReceiver && isClass(asked.found) && (symbol !== "default" || !classes.has(asked.found))) classes.set(asked.found, symbol);
  else if (asked && symbol.includes(".") && isClass(asked.owner)) classes.set(asked.owner, symbol.slice(0, symbol.lastIndexOf(".")));
  const texts = file && isTypeScript(file) ? require("./typescript.js").compiledTexts() : textsFrom(file);
  const declarations = declarationsOf(request.container, file);
  /** @type {Module} */
  const module = { texts, classes, skipped, documents: readDocuments(file, declarations), origins: new Map() };

  const all = [...classes].flatMap(([kind, name]) => signaturesOfClass(module, kind, name));
  for (const [name, value] of values) {
    if (typeof value !== "function") {
      if (request.symbol !== "*") skipped.push([name, `it is not a function: its type is ${typeof value}`]);
    } else if (!classes.has(value)) all.push(signatureOf(module, name, value, "function"));
    else if (![classes.get(value), "default"].includes(name)) skipped.push([name, `it is another name for \`${classes.get(value)}\``]);
  }
  const visible = all.filter((it) => it.role !== "private");
  skipped.push(...all.filter((it) => it.role === "private").map((it) => /** @type {[string, string]} */ ([it.name, "its comment marks it as private"])));

  const owner = asked && classes.get(asked.found);
  const belongs = (/** @type {string} */ name) => owner !== undefined && name.startsWith(`${owner}.`);
  const wanted = visible.filter((it) => !asked || (owner ? it.class === owner || belongs(it.name) : it.name === symbol));
  if (asked && wanted.length === 0) {
    const role = asked.takesReceiver ? "method" : "function";
    wanted.push(Object.assign(signatureOf(module, symbol, asked.found, role, classes.get(asked.owner)), { role }));
  }
  // Examples may show that a parameter is an object, which then needs helpers.
  ifPossible(() => harvest(module.origins, module.documents));
  const origins = new Map([...module.origins].map(([{ name }, origin]) => [name, origin]));
  const functions = withHelpers(wanted, visible).map((it) => withVocabulary(it, origins.get(it.name)));
  return { functions, skipped: skipped.filter(([name]) => !asked || belongs(name)), declarations };
};
