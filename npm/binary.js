// Where the package has the program.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const PACKED = path.join(__dirname, "bin", `mumt-${process.platform}-${process.arch}`);

/** @returns {string} */
function find() {
  if (process.env.MUMT_BINARY) return path.resolve(process.env.MUMT_BINARY);
  if (fs.existsSync(PACKED)) return PACKED;
  throw new Error(`this mumt package has no program for ${process.platform} on ${process.arch}: pack it there, or set MUMT_BINARY`);
}

/** Node functions run on the Node that runs the tests. @returns {NodeJS.ProcessEnv} */
function environment() {
  return { MUMT_NODE: process.execPath, ...process.env };
}

module.exports = { PACKED, environment, find };
