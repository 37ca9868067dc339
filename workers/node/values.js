// Plain values, to and from the forms that JSON can carry. See "Values" in docs/workers.md.
"use strict";

const DEEPEST = 100;
const MOST_ITEMS = 5_000_000;

class UnsupportedResult extends Error {}

/** A naive time is taken as UTC. `Date` cannot read the seconds that old offsets have. @param {[string]} content */
function decodeDatetime([text]) {
  const [, local, sign, ...offset] = /^(.*T[\d:.]+)(?:Z|([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/.exec(text) ?? [text, text];
  const seconds = offset.reduce((total, digits) => 60 * total + Number(digits ?? 0), 0);
  return new Date(Date.parse(`${local}Z`) + 1000 * (sign === "-" ? seconds : -seconds));
}

/** @param {Float64Array} numbers @param {number[]} shape @returns {any[]} */
function nested(numbers, [length, ...rest]) {
  const size = numbers.length / length;
  return rest.length === 0 ? Array.from(numbers) : Array.from({ length }, (_, at) => nested(numbers.subarray(at * size, (at + 1) * size), rest));
}

/** @type {Record<string, (content: any) => any>} */
const DECODERS = {
  $int: BigInt,
  $float: (text) => Number(text.replace("inf", "Infinity")),
  $packed: ([, shape, digits]) => DECODERS.$array(["", nested(new Float64Array(Uint8Array.from(Buffer.from(digits, "hex")).buffer), shape)]),
  $bytes: (digits) => Buffer.from(digits, "hex"),
  // JavaScript has no decimals, and its libraries for them all read text.
  $decimal: String,
  $fraction: (text) => text.split("/").map(Number).reduce((/** @type {number} */ a, /** @type {number} */ b) => a / b),
  $date: (text) => new Date(text),
  $datetime: decodeDatetime,
  $duration: ([seconds, microseconds]) => 1000 * Number(seconds) + microseconds / 1000,
  $array: ([, items]) => items,
  $set: (items) => new Set(items),
  $map: (pairs) =>
    pairs.every((/** @type {any[]} */ [key]) => typeof key === "string") ? Object.fromEntries(pairs) : new Map(pairs),
};

/** What a JSON object stands for, once its parts are decoded. @param {any} record @param {string[]} keys */
function decodeRecord(record, keys) {
  return keys.length === 1 && Object.hasOwn(DECODERS, keys[0]) ? DECODERS[keys[0]](record[keys[0]]) : record;
}

/** Works in place. @param {any} json @returns {any} */
function decode(json) {
  if (json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) {
    for (let at = 0; at < json.length; at++) json[at] = decode(json[at]);
    return json;
  }
  const keys = Object.keys(json);
  for (const key of keys) json[key] = decode(json[key]);
  return decodeRecord(json, keys);
}

/** @typedef {(value: any, depth: number) => any} Encoder */

/**
 * A copy of a result that JSON can carry. An object becomes its view.
 * @param {any} value @param {number} depth @returns {any}
 */
function encode(value, depth = 0) {
  switch (typeof value) {
    case "number": {
      if (Object.is(value, -0)) return { $float: "-0.0" };
      const survives = Number.isSafeInteger(value) || (Number.isFinite(value) && !Number.isInteger(value));
      return survives ? value : { $float: String(value) };
    }
    case "bigint":
      return { $int: String(value) };
    case "string":
      // UTF-8 has no lone surrogates.
      return value.replace(/\p{Surrogate}/gu, "\ufffd");
    case "boolean":
      return value;
    case "undefined":
      return null;
    case "object":
      return value === null ? null : encodeParts(value, depth + 1, encode);
    default:
      throw new UnsupportedResult(`a ${typeof value} cannot be compared`);
  }
}

/** @param {any} value @param {number} depth @param {Encoder} encodePart @returns {any} */
function encodeParts(value, depth, encodePart) {
  if (depth > DEEPEST) throw new UnsupportedResult(`the result is nested too deeply: the limit is ${DEEPEST} levels`);
  if (Buffer.isBuffer(value)) return { $bytes: value.toString("hex") };
  if (value instanceof ArrayBuffer) return { $bytes: Buffer.from(value).toString("hex") };
  if (value instanceof Set) return { $set: encodeItems(value, depth, encodePart) };
  if (value instanceof Map) return { $map: encodeItems(value, depth + 1, ([key, item]) => [encodePart(key, depth + 1), encodePart(item, depth + 1)]) };
  if (value instanceof DataView) return { $bytes: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("hex") };
  if (value instanceof String) return encode(String(value));
  if (Symbol.iterator in value && (ArrayBuffer.isView(value) || typeof value.toJSON !== "function")) {
    return encodeItems(value, depth, encodePart);
  }
  if (typeof value.toJSON === "function") {
    const json = encode(value.toJSON(), depth);
    const isDatetime = value instanceof Date && typeof json === "string" && /^(?!0000)\d{4}-.*T.*Z$/.test(json);
    return isDatetime ? { $instant: json } : json;
  }
  const fields = Object.entries(value).filter(([, item]) => typeof item !== "function");
  if (fields.length === 0 && typeof value.toString === "function" && !String(value).startsWith("[object ")) {
    return encode(value instanceof Number || value instanceof Boolean ? value.valueOf() : String(value));
  }
  return encodeFields(fields, depth, encodePart);
}

/** @param {[string, any][]} fields @param {number} depth @param {Encoder} encodePart */
function encodeFields(fields, depth, encodePart) {
  if (fields.some(([key]) => key.startsWith("$"))) return { $map: fields.map(([key, item]) => [encode(key), encodePart(item, depth + 2)]) };
  return Object.fromEntries(fields.map(([key, item]) => [encode(key), encodePart(item, depth)]));
}

/** @param {Iterable<any>} items @param {number} depth @param {Encoder} encodePart */
function encodeItems(items, depth, encodePart) {
  const encoded = [];
  for (const item of items) {
    if (encoded.push(encodePart(item, depth)) > MOST_ITEMS) {
      throw new UnsupportedResult(`the result is too large: the limit is ${MOST_ITEMS} items`);
    }
  }
  return encoded;
}

/** The items of an iterable, which may have no end. @param {Iterable<any>} items */
function listOf(items) {
  return encodeItems(items, 0, (item) => item);
}

module.exports = { UnsupportedResult, decode, decodeRecord, encode, encodeFields, encodeParts, listOf };
