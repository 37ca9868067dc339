// The state of an object: all that `==` compares when its class does not define that.
"use strict";

const { className, equalityOf, isLiteral, isObject, membersOf, methodOf, prototypesFrom, sourceOf } = require("./classes.js");
const { encode, encodeFields, listOf } = require("./values.js");

/** A state that is deeper or larger than this is written as a graph. */
const [DEEPEST, MOST_NODES] = [24, 20_000];
const CONVERSIONS = ["toJSON", "toObject", "toString", "valueOf"];
const NOT_A_TREE = Symbol();

/** @typedef {[name: string, value: any][]} Fields */
/** @typedef {(value: any, isComputed: boolean) => any} Visit */

/** @type {WeakMap<object, {getters: string[], hasPrivates: boolean}>} */
const layouts = new WeakMap();

/** @param {any} object */
function layoutOf(object) {
  const prototype = Object.getPrototypeOf(object) ?? Object.prototype;
  let layout = layouts.get(prototype);
  if (!layout) {
    const classes = prototypesFrom(prototype).map((it) => it.constructor).filter((it) => typeof it === "function");
    const getters = [...membersOf(prototype)].filter(([, member]) => member.get).map(([name]) => name);
    layout = { getters, hasPrivates: process.features.inspector && classes.some((it) => /\.#[\w$]/.test(sourceOf(it))) };
    layouts.set(prototype, layout);
  }
  return layout;
}

/** @param {() => any} read */
function attempt(read) {
  try {
    const value = read();
    // Nobody awaits this promise, and its rejection would end the process.
    if (value instanceof Promise) value.catch(() => {});
    return value;
  } catch (error) {
    return `throws ${Object(error).name}`;
  }
}

/** @param {any} object @returns {Fields} */
function storedFields(object) {
  /** @type {Fields} */
  const fields = [];
  for (const key of Reflect.ownKeys(object)) {
    // A stack says where an error was made, not what it is.
    if (key !== "stack" || !(object instanceof Error)) fields.push([String(key), attempt(() => object[key])]);
  }
  if (layoutOf(object).hasPrivates) fields.push(...require("./privates.js").privateFields(object));
  if (object instanceof Map) fields.push(["[entries]", new Map(object)]);
  else if (object instanceof Set) fields.push(["[items]", new Set(object)]);
  else if (object instanceof Date) fields.push(["[time]", object.getTime()]);
  return fields.filter(([, value]) => typeof value !== "function");
}

/** What the object's own code says of it. @param {any} object @returns {Fields} */
function computedFields(object) {
  /** @type {Fields} */
  const fields = layoutOf(object).getters.map((name) => [`get ${name}`, attempt(() => object[name])]);
  if (methodOf(object, "toJSON")) fields.push(["toJSON()", attempt(() => object.toJSON())]);
  if (Symbol.iterator in object && !(object instanceof Map || object instanceof Set || Array.isArray(object))) {
    fields.push(["[items]", attempt(() => listOf(object))]);
  }
  return fields.filter(([, value]) => typeof value !== "function");
}

/** Closures and weak maps hide state, which a conversion may still show. @param {any} object @returns {Fields} */
function convertedFields(object) {
  const name = CONVERSIONS.find((it) => methodOf(object, it)?.length === 0);
  return name ? [[`${name}()`, attempt(() => object[name]())]] : [];
}

/** Whether it was made from something, and shows none of that. @param {any} object */
function isOpaque(object) {
  if (!isLiteral(object) && !(object.constructor?.length > 0)) return false;
  if (layoutOf(object).getters.length > 0 || Symbol.iterator in object || methodOf(object, "toJSON")) return false;
  if (Object.values(object).some((value) => typeof value !== "function")) return false;
  return !CONVERSIONS.some((it) => methodOf(object, it)?.length === 0) && storedFields(object).length === 0;
}

/**
 * One level of state. The getters of what a getter gave are not run, or `get negated()` would never end.
 * @param {any} value @param {boolean} isComputed @param {Visit} visit
 */
function nodeOf(value, isComputed, visit) {
  const visitStored = (/** @type {any} */ item) => visit(item, isComputed);
  if (!isObject(value)) {
    if (Array.isArray(value)) return Array.from(value, visitStored);
    if (value instanceof Set) return { $set: Array.from(value, visitStored) };
    if (value instanceof Map) return { $map: Array.from(value, (pair) => pair.map(visitStored)) };
    if (isLiteral(value)) return encodeFields(Object.entries(value), 0, visitStored);
    // To read an iterator would use it up.
    return typeof value.next === "function" ? "an iterator" : encode(value);
  }
  // A class that defines `==` may keep caches which that ignores.
  const summary = equalityOf(value) ? convertedFields(value) : [];
  // Getters come first, so that the caches which they fill are always full.
  const computed = summary.length > 0 || isComputed ? summary : computedFields(value);
  const stored = summary.length > 0 ? [] : storedFields(value);
  const mayHideMore = isLiteral(value) || stored.length === 0;
  if (mayHideMore && computed.length === 0) computed.push(...convertedFields(value).filter(([, it]) => !isComputed || !isObject(it)));
  /** @type {Fields} */
  const fields = stored.sort(([a], [b]) => (a < b ? -1 : Number(a > b))).map(([name, item]) => [name, visitStored(item)]);
  for (const [name, item] of computed) fields.push([name, visit(item, true)]);
  // A class and its parent may each have a private field of one name.
  const names = new Set(["__class__"]);
  for (const field of fields) {
    while (names.has(field[0])) field[0] += "'";
    names.add(field[0]);
  }
  return encodeFields([["__class__", className(value)], ...fields], 0, (encoded) => encoded);
}

/** @param {any} value */
function leafOf(value) {
  if (typeof value === "function") return `function ${value.name}`;
  return encode(typeof value === "symbol" ? String(value) : value);
}

/** Parts are written out wherever they occur, so it does not matter which of them are shared. @param {object} object */
function treeOf(object) {
  /** @type {object[]} */
  const path = [];
  let count = 0;
  /** @type {Visit} */
  const visit = (value, isComputed) => {
    if (typeof value !== "object" || value === null) return leafOf(value);
    if (path.includes(value)) return { levels_up: path.length - path.indexOf(value) };
    if (path.push(value) > DEEPEST || ++count > MOST_NODES) throw NOT_A_TREE;
    const node = nodeOf(value, isComputed, visit);
    path.pop();
    return node;
  };
  return visit(object, false);
}

/** A flat list of the parts, which refer to each other by position. @param {object} object */
function graphOf(object) {
  const found = new Map([[object, { node: 0, isComputed: false }]]);
  /** @type {Visit} */
  const visit = (value, isComputed) => {
    if (typeof value !== "object" || value === null) return leafOf(value);
    if (!found.has(value)) found.set(value, { node: found.size, isComputed });
    return { node: found.get(value)?.node };
  };
  return listOf(
    (function* () {
      for (const [value, { isComputed }] of found) yield nodeOf(value, isComputed, visit);
    })(),
  );
}

/** @param {object} object */
function stateOf(object) {
  try {
    return treeOf(object);
  } catch (error) {
    if (error !== NOT_A_TREE) throw error;
    return graphOf(object);
  }
}

module.exports = { isOpaque, stateOf };
