// Results that may hold objects, each described as `$object`.
"use strict";

const { className, equalityOf, isObject, methodOf } = require("./classes.js");
const { isOpaque, stateOf } = require("./state.js");
const { encode, encodeParts } = require("./values.js");

const LONGEST_TEXT = 200;

/** @param {() => any} read */
function unlessThrown(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @param {any} value a part of an object that has a view, so it has no cycle @returns {boolean} */
function holdsObject(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  return isObject(value) || (value instanceof Map ? [...value.values()] : Object.values(value)).some(holdsObject);
}

/** @param {any} object @param {number} depth */
function describeObject(object, depth) {
  // The view is first, because the getters that the state reads may add fields.
  const view = unlessThrown(() => encode(object, depth));
  const isRecord = typeof view === "object" && !(Symbol.iterator in object) && !methodOf(object, "toJSON");
  const hasFields = isRecord && !Object.values(object).some(holdsObject);
  const text = methodOf(object, "toString") && unlessThrown(() => encode(String(object.toString()).slice(0, LONGEST_TEXT)));
  let state;
  if (!equalityOf(object) && !isOpaque(object)) {
    state = stateOf(object);
    // The view has used up an iterator, and alone knows its items.
    if (methodOf(object, "next") && Symbol.iterator in object) state = [state, view ?? null];
  }
  return { class: className(object), view, state, text, has_fields: hasFields || undefined };
}

/** @param {any} value @param {number} depth @returns {any} */
function encodeResult(value, depth = 0) {
  if (typeof value !== "object" || value === null) return encode(value);
  return isObject(value) ? { $object: describeObject(value, depth) } : encodeParts(value, depth + 1, encodeResult);
}

module.exports = { encodeResult };
