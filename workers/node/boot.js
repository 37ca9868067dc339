// Starts the worker. The first frame brings the text of the other modules, so the code under test finds none of them
// in `require.cache`. No frame of theirs or of this file has a path in a stack, so none is taken for the user's code.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { compileFunction } = require("node:vm");

const REQUESTS = 3;

/** @param {number} length */
function read(length) {
  const buffer = Buffer.allocUnsafeSlow(length);
  for (let done = 0; done < length; ) {
    const got = fs.readSync(REQUESTS, buffer, done, length - done, null);
    if (got === 0) process.exit(0);
    done += got;
  }
  return buffer;
}

/** @returns {[kind: string, payload: Buffer]} */
function readFrame() {
  const header = read(5);
  return [String.fromCharCode(header[4]), read(header.readUInt32LE(0))];
}

/** Each module's path, and then its text. */
const sources = readFrame()[1].toString().split("\0");
/** @type {Map<string, {exports: any}>} */
const modules = new Map();

/** A module is compiled and run when it is first required. @param {string} file @returns {any} */
function load(file) {
  const module = modules.get(file) ?? { exports: {} };
  if (!modules.has(file)) {
    const requireThere = (/** @type {string} */ name) => (name.startsWith("node:") ? require(name) : load(path.join(file, "..", name)));
    const run = compileFunction(sources[sources.indexOf(file) + 1], ["module", "require"], { filename: `[mumt] ${file}` });
    run(module, Object.assign(requireThere, require));
    modules.set(file, module);
  }
  return module.exports;
}

load("workers/node/worker.js").serve(readFrame);
//# sourceURL=[mumt]
