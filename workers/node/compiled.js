// What has been compiled in this run, by this worker or an earlier one. mumt carries it from one to the next.
"use strict";

/** @type {Record<string, string>} */
let known = {};
/** @type {Record<string, string>} */
let unreported = {};

/** @param {{compiled: Record<string, string>}} request */
function recall({ compiled }) {
  known = compiled;
  return {};
}

/** Whether something was compiled by the tool in this file. @param {string} tool */
function knowsTool(tool) {
  return Object.keys(known).some((key) => key.startsWith(`${tool} `));
}

/**
 * @template T
 * @param {string} tool @param {unknown[]} inputs all else that decides the output @param {() => T} compile @returns {T}
 */
function compiledOnce(tool, inputs, compile) {
  const key = `${tool} ${require("node:crypto").createHash("sha256").update(JSON.stringify(inputs)).digest("hex")}`;
  known[key] ??= unreported[key] = JSON.stringify(compile());
  return JSON.parse(known[key]);
}

function takeCompiled() {
  const taken = unreported;
  unreported = {};
  return taken;
}

module.exports = { compiledOnce, knowsTool, recall, takeCompiled };
