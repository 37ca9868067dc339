// Stack traces and the inspector, for `mumt replay`. It runs inside the Node worker.
"use strict";

/**
 * @param {{use: {debugger: string, port: number}}} request
 * @param {import("./worker.js").Helpers} worker
 */
module.exports = async function foreground({ use }, { handlers, state, targets }) {
  Error.stackTraceLimit = Infinity;
  state.onError = (error) => {
    const lines = require("node:util").inspect(error).split("\n");
    console.error(lines.filter((line) => !/^\s+at .*(\[mumt\]|node:internal)/.test(line) || line.endsWith("{")).join("\n"));
  };
  if (use.debugger !== "inspector") return {};
  require("node:inspector").open(use.port, "127.0.0.1", true);
  const { load } = handlers;
  handlers.load = async (request, worker) => {
    const reply = await load(request, worker);
    const target = /** @type {{call: Function}} */ (targets.get(request.id));
    const { call } = target;
    target.call = (/** @type {unknown[]} */ ...args) => {
      debugger; // eslint-disable-line no-debugger
      return call(...args); // Step into this call.
    };
    return reply;
  };
  return {};
};
