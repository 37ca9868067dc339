// Runs a sequence of calls on one object.
"use strict";
const { errorName } = require("./errors.js");
const { Snapshot, encodeResult } = require("./objects.js");
const { lack } = require("./operations.js");

/** Each call's result or error, as it was at the time. @param {any} subject @param {any[][]} calls @param {boolean} keepsResults */
async function run(subject, calls, keepsResults) {
  const results = [];
  for (const [name, ...args] of calls) {
    if (!(name in Object(subject))) lack(subject, name);
    let result;
    try {
      const member = subject[name];
      result = typeof member === "function" ? member.apply(subject, args) : member;
      if (typeof result?.then === "function") result = await result;
      if (result === subject) result = { self: true };
    } catch (error) {
      result = { error: errorName(error) };
    }
    if (args.length > 0 && typeof subject[name] !== "function") lack(subject, `${name}()`);
    if (keepsResults) results.push(typeof result === "object" && result !== null ? new Snapshot(encodeResult(result, 1)) : result);
  }
  return keepsResults ? results : subject;
}

module.exports = { run };
