// Checks a spec from vitest, jest or node:test.
"use strict";

const { execFile } = require("node:child_process");
const { fileURLToPath } = require("node:url");
const { environment, find } = require("./binary.js");

const OPTIONS = ["only", "groups", "time", "seed", "jobs"];

/** @param {string[]} words @param {string} input @returns {Promise<string>} */
function run(words, input) {
  return new Promise((resolve, reject) => {
    const program = execFile(find(), words, { env: environment(), maxBuffer: Infinity }, (error, output, errors) => {
      if (error) reject(new Error(errors.trim() || error.message));
      else resolve(output);
    });
    // A program that refuses its arguments never reads its input, and has said why.
    program.stdin?.on("error", () => {}).end(input);
  });
}

/**
 * @param {string | URL} spec @param {import("./index.d.ts").Options} [options]
 * @returns {Promise<import("./index.d.ts").Report>}
 */
async function check(spec, options = {}) {
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw new TypeError(`there is no option \`${unknown}\`; the options are ${OPTIONS.join(", ")}`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const flags = given.flatMap(([key, value]) => [value].flat().map((item) => `--${key}=${item}`));
  const path = typeof spec === "string" ? spec : fileURLToPath(spec.href);
  const reply = JSON.parse(await run(["serve", ...flags, "--", path], "[]\n"));
  const report = reply.json && JSON.parse(reply.json);
  if (reply.is_finding) {
    // Test runners print an error's enumerable fields, which would bury the text.
    throw Object.defineProperty(new Error(`\n${reply.text}`), "report", { value: report });
  }
  return report;
}

module.exports = { check };
