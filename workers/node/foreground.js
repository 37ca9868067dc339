// Stack traces and the inspector, for `mumt replay`.
"use strict";

const { inspect } = require("node:util");

const { listenForErrors } = require("./errors.js");

/** @param {(...args: any[]) => any} call */
function withBreakpoint(call) {
  return (/** @type {unknown[]} */ ...args) => {
    debugger; // eslint-disable-line no-debugger
    return call(...args); // Step into this call.
  };
}

/** Gives what wraps each loaded function, if anything does. @param {{use: {debugger: string, port: number}}} request */
function foreground({ use }) {
  Error.stackTraceLimit = Infinity;
  listenForErrors((error) => {
    const lines = inspect(error).split("\n");
    console.error(lines.filter((line) => !/^\s+at .*(\[mumt\]|node:internal)/.test(line) || line.endsWith("{")).join("\n"));
  });
  if (use.debugger !== "inspector") return undefined;
  require("node:inspector").open(use.port, "127.0.0.1", true);
  return withBreakpoint;
}

module.exports = { foreground };
