// Puts the program and the licences into the package. MUMT_BINARY names a program that is built already.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { PACKED } = require("./binary.js");

const ROOT = path.dirname(__dirname);

/** @returns {string} */
function build() {
  const flags = ["build", "--release", "--locked", "--bin=mumt", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", flags, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] });
  const messages = output.trim().split("\n").map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable).executable;
}

const program = process.env.MUMT_BINARY || build();
const version = execFileSync(program, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
const manifest = JSON.parse(fs.readFileSync(path.join(__dirname, "package.json"), "utf8"));
if (version !== manifest.version) throw new Error(`the program is version ${version}, and package.json says ${manifest.version}`);
fs.mkdirSync(path.dirname(PACKED), { recursive: true });
fs.copyFileSync(program, PACKED);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) fs.copyFileSync(path.join(ROOT, name), path.join(__dirname, name));
