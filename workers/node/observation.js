// What a caller sees of a call besides its result: changed arguments, output and types.
"use strict";

const MOST_ITEMS = 200;
const DEEPEST = 4;

/** Those that comparing results does not tell apart from others. @param {any} value @returns {string[]} */
function typesIn(value, depth = 0) {
  if (typeof value === "bigint" || typeof value === "boolean") return [typeof value];
  if (value === null) return ["null"];
  if (typeof value !== "object") return [];
  if (typeof value.next === "function" && Symbol.iterator in value) return ["iterator"];
  if (value instanceof Map || value instanceof Set || value instanceof Date || ArrayBuffer.isView(value)) return [Object.prototype.toString.call(value).slice(8, -1)];
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && depth < DEEPEST ? Object.values(value).slice(0, MOST_ITEMS).flatMap((item) => typesIn(item, depth + 1)) : [];
}

/** How a change to the result would reach further than it seems to. @param {any} result @param {any[]} args */
function sharingIn(result, args) {
  if (typeof result !== "object" || result === null) return [];
  const parts = Array.isArray(result) ? result.slice(0, MOST_ITEMS).filter((item) => typeof item === "object" && item) : [];
  return [...(args.includes(result) ? ["not a copy"] : []), ...(new Set(parts).size < parts.length ? ["one item twice"] : [])];
}

/** If so, a caller that changes it changes what others get. @param {any} result @param {() => any} callAgain */
function isGivenAgain(result, callAgain) {
  if (!(Array.isArray(result) || result?.constructor === Object) || Object.isFrozen(result)) return false;
  try {
    return callAgain() === result;
  } catch {
    return false;
  }
}

/** The arguments at `places`, and then the effects. @param {(...args: any[]) => any} call @param {any[]} args @param {number[]} places */
async function observe(call, args, places) {
  const { write } = process.stdout;
  let output = "";
  process.stdout.write = (/** @type {any} */ chunk) => ((output += chunk), true);
  try {
    const result = call(...args);
    const settled = await Promise.resolve(result).catch(() => undefined);
    const types = [...(typeof result?.then === "function" ? ["promise"] : []), ...typesIn(settled), ...sharingIn(settled, args)];
    const printed = output;
    if (places.length === 0 && isGivenAgain(result, () => call(...args))) types.push("shared with later calls");
    return [...places.map((at) => args[at]), printed, [], [...new Set(types)].sort(), null, {}];
  } catch (error) {
    const isCode = (/** @type {[string, any]} */ [, value]) => Number.isInteger(value) || (typeof value === "string" && /^\w+$/.test(value));
    return [...places.map(() => null), null, null, null, Object.fromEntries(Object.entries(Object(error)).filter(isCode).sort()), null];
  } finally {
    process.stdout.write = write;
  }
}

module.exports = { observe };
