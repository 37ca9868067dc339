// Runs a batch of calls on one function, and packs its results.
"use strict";

const { failure } = require("./errors.js");
const { decode, encode } = require("./values.js");

/** @typedef {import("./targets.js").Target} Target */
/** @typedef {[kind: string, payload: Uint8Array]} Frame */
/** @typedef {{numbers: Float64Array, others: Map<number, any>, errors: any[]}} Outcomes */

/** @type {typeof import("./objects.js") | undefined} */
let objects;
/** @type {(error: Error) => void} */
let abandon = () => {};

/** Ends the call that is being awaited. */
function abandonCall() {
  setImmediate(abandon, new Error("the promise can never settle"));
}

/** @param {object} reply @returns {Frame} */
function asJson(reply) {
  return ["J", Buffer.from(JSON.stringify(reply))];
}

/** @param {Target} target @param {number} count @param {(row: number) => any} call @returns {Promise<Outcomes>} */
async function callEach(target, count, call) {
  const numbers = new Float64Array(count);
  /** @type {Map<number, any>} */
  const others = new Map();
  const errors = [];
  for (let row = 0; row < count; row++) {
    try {
      let result = call(row);
      if (typeof result?.then === "function") {
        const promise = result;
        result = await new Promise((resolve, reject) => promise.then(resolve, (abandon = reject)));
      }
      if (typeof result === "number") numbers[row] = result;
      else if (typeof result !== "string" && typeof result !== "boolean" && target.hasObjects) others.set(row, (objects ??= require("./objects.js")).encodeResult(result));
      else others.set(row, encode(result));
    } catch (error) {
      errors.push([row, failure(error, target)]);
    }
  }
  return { numbers, others, errors };
}

/** @param {Outcomes} outcomes */
function replyOf({ numbers, others, errors }) {
  return { results: Array.from(numbers, (x, row) => (others.has(row) ? others.get(row) : encode(x))), errors };
}

/** @param {Target} target @param {number} count @param {(row: number) => any} call @returns {Promise<Frame>} */
async function answer(target, count, call) {
  const outcomes = await callEach(target, count, call);
  const areNumbers = outcomes.others.size === 0 && outcomes.errors.length === 0;
  return areNumbers ? ["n", new Uint8Array(outcomes.numbers.buffer)] : asJson(replyOf(outcomes));
}

/** @typedef {{op: string, id: number, rows: any[][], recipes?: boolean}} Calls */

/** What makes the call of a row. It uses up the rows, which are still JSON. @param {Target} target @param {Omit<Calls, "id">} calls @returns {(row: number) => any} */
function callerOf({ call }, { op, rows, recipes }) {
  if (op !== "do" && !recipes) return (row) => call(...decode(rows[row]));
  const { build, callWithRecipes } = require("./recipes.js");
  return op === "do" ? (row) => build(rows[row][0]) : (row) => callWithRecipes(call, rows[row]);
}

module.exports = { abandonCall, answer, asJson, callEach, callerOf, replyOf };
