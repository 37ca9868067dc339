#!/usr/bin/env node
// `npx mumt`.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { environment, find } = require("./binary.js");

/** @param {unknown} error */
function refuse(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

try {
  const program = spawn(find(), process.argv.slice(2), { stdio: "inherit", env: environment() });
  // Ctrl-C reaches the program too, which then prints what it has found.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => program.kill());
  program.on("error", refuse);
  program.on("exit", (code, signal) => (process.exitCode = code ?? 128 + constants.signals[signal ?? "SIGTERM"]));
} catch (error) {
  refuse(error);
}
