// A temporary project, and requests to a worker that runs in the test's own process.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "worker-test-")));
process.chdir(folder);
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const { answerFrame } = require("../../../workers/node/worker.js");

let fileCount = 0;

/** Node loads a file only once, so each gets a new name. @param {string} text */
function write(text, extension = "js") {
  const name = `subject${++fileCount}.${extension}`;
  fs.writeFileSync(name, text);
  return name;
}

/** @param {string} container @param {string} symbol @param {string[] | null} params */
function loadRequest(container, symbol, params, more = {}) {
  return { op: "load", id: 0, container, symbol, params, fixed: {}, rejects: [], bigint: [], objects: true, ...more };
}

/** @param {Buffer} frame @returns {any} */
function readReply(frame) {
  const payload = Uint8Array.from(frame.subarray(5));
  assert.equal(frame.readUInt32LE(0), payload.length);
  return frame.toString("latin1", 4, 5) === "n" ? { results: [...new Float64Array(payload.buffer)] } : JSON.parse(Buffer.from(payload).toString());
}

/** @param {object} request */
async function ask(request) {
  return readReply(await answerFrame("J", Buffer.from(JSON.stringify(request))));
}

/** @param {string} text @param {string} symbol @param {string[] | null} params */
function load(text, symbol, params, more = {}) {
  return ask(loadRequest(write(text), symbol, params, more));
}

/** @param {any[][]} rows */
function call(...rows) {
  return ask({ op: "call", id: 0, rows });
}

module.exports = { answerFrame, ask, call, load, loadRequest, readReply, write };
