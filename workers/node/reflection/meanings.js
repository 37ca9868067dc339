// The sources of functions, and what the names in them stand for. None of the package's code runs to find out.
"use strict";

const { isMap, isProxy, isRegExp, isSet } = require("node:util").types;

const { isClass, sourceOf } = require("../classes.js");
const { closureOf, fieldOf, layersOf, lookUp } = require("../closures.js");
const { encode } = require("../values.js");

const PATH = /(?<![\w$]|[^.]\.)[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*/g;
const MOST_ENTRIES = 60;
const LONGEST_TEXT = 1000;
/** Twice as many as mumt reads, since a name in a comment counts here. */
const MOST_CALLEES = 50;

/** Of a plain value, a regular expression or a table. @param {any} thing @returns {object | undefined} */
function dataMeaning(thing, depth = 0) {
  if (isRegExp(thing)) return thing.source.length <= LONGEST_TEXT ? { pattern: encode(thing.source) } : undefined;
  if (typeof thing === "number" || (typeof thing === "string" && thing.length <= LONGEST_TEXT)) return { value: encode(thing) };
  if (typeof thing !== "object" || thing === null || isProxy(thing) || ArrayBuffer.isView(thing) || depth > 1) return undefined;
  const keys = isMap(thing) || isSet(thing) || Array.isArray(thing) ? [...thing.keys()] : Object.keys(thing);
  const plainKeys = keys.filter((key) => ["string", "number"].includes(typeof key)).slice(0, MOST_ENTRIES);
  return { table: plainKeys.map((key) => [encode(key), dataMeaning(fieldOf(thing, String(key)), depth + 1) ?? "own"]) };
}

class Bodies {
  /** @type {{source: string, names: Record<string, object | undefined>}[]} */
  described = [];
  /** @type {Map<Function, number>} */
  #places = new Map();
  /** Each callee comes with what has the members of its `this`. @type {Map<Function, [Function, any][]>} */
  #callees = new Map();

  /** @param {Function} found */
  #placeOf(found) {
    if (!this.#places.has(found)) this.#places.set(found, this.described.push({ source: "", names: Object.create(null) }) - 1);
    return /** @type {number} */ (this.#places.get(found));
  }

  /** @param {Function} found @param {any} self */
  #describe(found, self) {
    const body = this.described[this.#placeOf(found)];
    body.source = closureOf(found).place ? encode(sourceOf(found)) : "";
    /** @type {[Function, any][]} */
    const callees = [];
    for (const written of new Set(body.source.match(PATH))) {
      const [first, ...rest] = written.split(".");
      let [path, owner, thing] = [first, undefined, first === "this" ? self : lookUp(found, [first])];
      for (const name of rest) {
        // The rest of the path is then a method of the data, as in `WORDS.includes`.
        if (isRegExp(thing) || !Object.hasOwn(Object(thing), name)) body.names[path] = path === "this" ? undefined : dataMeaning(thing);
        [path, owner, thing] = [`${path}.${name}`, thing, fieldOf(thing, name)];
      }
      const isCallee = typeof thing === "function" && !sourceOf(thing).endsWith("[native code] }");
      if (isCallee) callees.push([thing, isClass(thing) ? thing.prototype : owner]);
      if (path !== "this") body.names[path] = isCallee ? { body: this.#placeOf(thing) } : dataMeaning(thing);
    }
    return callees;
  }

  /** Gives the places of `found` and of the functions that it wraps. @param {Function} found @param {any} self */
  add(found, self) {
    const layers = layersOf(found);
    const reached = new Map(layers.map((layer) => [layer, self]));
    for (const [caller, owner] of reached) {
      const callees = this.#callees.get(caller) ?? this.#describe(caller, owner);
      this.#callees.set(caller, callees);
      for (const [callee, its] of callees) if (reached.size < MOST_CALLEES && !reached.has(callee)) reached.set(callee, its);
    }
    return layers.map((layer) => this.#placeOf(layer));
  }
}

module.exports = { Bodies };
