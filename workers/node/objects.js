// Describes the results that are no plain values.
"use strict";

const { types } = require("node:util");

const { className, equalityOf, isLiteral, isObject, methodOf } = require("./classes.js");
const { boundedItems, contentOf, isIterator } = require("./parts.js");
const { stateEntries } = require("./state.js");
const { encode, encodeParts } = require("./values.js");

const LONGEST_TEXT = 200;
const MOST_ITERATED = 1000;

/** A part of a result that has been encoded already. */
class Snapshot {
  /** @param {any} encoded */
  constructor(encoded) {
    this.encoded = encoded;
  }
}

/** @param {() => any} read */
function unlessThrown(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Whether mumt sends a plain value back just as it is, but for its parts. @param {any} value */
function isExact(value) {
  if (value instanceof Date) return /^(?!0000)\d{4}-/.test(value.toJSON());
  return Array.isArray(value) || isLiteral(value) || value instanceof Set || Buffer.isBuffer(value);
}

/** Whether one array or record stands in two places, as after `fill([])`. A copy would not change as it does. @param {any} value */
function hasSharedPart(value) {
  if (!Array.isArray(value) && !isLiteral(value)) return false;
  const parts = Object.values(value).filter((part) => typeof part === "object" && part !== null && !isObject(part));
  return parts.length > 1 && new Set(parts).size < parts.length;
}

/** @param {any} value a part of an object that has a view, so it has no cycle @returns {boolean} */
function isAllExact(value) {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint" && value !== undefined;
  return !isObject(value) && isExact(value) && (Buffer.isBuffer(value) || (value instanceof Set ? [...value] : Object.values(value)).every(isAllExact));
}

/** The plain value that the object is, or else a view of it. @param {any} object @param {number} depth */
function shownEntries(object, depth) {
  const content = Symbol.iterator in object && isIterator(object) ? boundedItems(object, MOST_ITERATED) : contentOf(object);
  if (content !== undefined) return { content: typeof content === "object" ? encodeParts(content, depth + 1, encodeResult) : encode(content) };
  if (isIterator(object) || object instanceof Promise) return {};
  const view = encode(object, depth);
  const isRecord = typeof view === "object" && !(Symbol.iterator in object) && !methodOf(object, "toJSON");
  return { view, has_fields: isRecord && Object.values(object).every(isAllExact) };
}

/** @param {any} object @param {number} depth */
function describeObject(object, depth) {
  // Nobody awaits this promise, and its rejection would end the process.
  if (object instanceof Promise) object.catch(() => {});
  // Its content spends an iterator, and the getters that the state reads may add fields to any other object.
  const early = isIterator(object) ? stateEntries(object, depth) : undefined;
  const shown = unlessThrown(() => shownEntries(object, depth));
  const text = methodOf(object, "toString") && unlessThrown(() => encode(String(object.toString()).slice(0, LONGEST_TEXT)));
  const name = className(object);
  // All that such an iterator had left to give has been seen.
  const isSpent = early?.unread && shown?.content;
  const state = isSpent ? { state: { __class__: name, __items__: shown.content } } : (early ?? stateEntries(object, depth));
  return { class: name, text, has_equality: Boolean(equalityOf(object)), ...shown, ...state };
}

/**
 * Two arrays or records with one content are two members of a set or keys of a map, and so are described as objects.
 * @param {Set<any> | Map<any, any>} whole @param {any[]} encoded @param {number} depth
 */
function keepLookalikesApart(whole, encoded, depth) {
  const members = [...whole.keys()];
  if (members.every((member) => Object(member) !== member)) return;
  const written = encoded.map((entry) => (whole instanceof Map ? entry[0] : entry));
  if (new Set(written.map((form) => JSON.stringify(form))).size === written.length) return;
  for (const [at, member] of members.entries()) {
    if (Object(member) !== member || isObject(member)) continue;
    const object = { $object: { class: className(member), content: written[at], ...stateEntries(member, depth) } };
    if (whole instanceof Map) encoded[at][0] = object;
    else encoded[at] = object;
  }
}

/** @param {any} value @param {number} depth @returns {any} */
function encodeResult(value, depth = 0) {
  if (value === undefined) return { $as: ["undefined", null] };
  if (typeof value === "bigint") return { $as: ["BigInt", encode(value)] };
  if (typeof value === "function") return { $object: { class: "function", ...stateEntries(value, depth) } };
  if (typeof value !== "object" || value === null) return encode(value);
  if (value instanceof Snapshot) return value.encoded;
  if (isObject(value) || Symbol.asyncIterator in value) return { $object: describeObject(value, depth) };
  if (types.isTypedArray(value) && !Buffer.isBuffer(value)) return { $as: [className(value), encodeParts(value, depth + 1, encode)] };
  const plain = encodeParts(value, depth + 1, encodeResult);
  if (value instanceof Set || value instanceof Map) keepLookalikesApart(value, plain.$set ?? plain.$map, depth);
  return isExact(value) && !hasSharedPart(value) ? plain : { $typed: plain };
}

module.exports = { Snapshot, encodeResult };
