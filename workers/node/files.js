// What kind of file a path names, and which JavaScript runs for it.
"use strict";

const fs = require("node:fs");

/** @typedef {{code: string, originalLine: (line: number, column: number) => number}} Compiled Both count from 1. */

/** Each TypeScript file as it was last compiled. @type {Map<string, Compiled>} */
const compiledFiles = new Map();

/** @param {string} file */
function isFile(file) {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** @param {string} file */
function isTypeScript(file) {
  return /\.([cm]?ts|tsx)$/.test(file);
}

/** Whether JavaScript is written as an ES module. @param {string} file @param {string} text */
function isModuleFile(file, text) {
  return file.endsWith(".mjs") || (file.endsWith(".js") && /^\s*export\s/m.test(text));
}

/** The folder of a file's package, or of its scope if it has one. It is empty for the project's own files. @param {string} [file] */
function homeOf(file = "") {
  return /^.*\/node_modules\/[^/]+\//.exec(file)?.[0] ?? "";
}

/** @param {string} file @param {Compiled} compiled */
function noteCompiled(file, compiled) {
  compiledFiles.set(file, compiled);
}

/** The line of the file itself, for a place in the code that runs. @param {string} file @param {number} line @param {number} column */
function originalLine(file, line, column) {
  return compiledFiles.get(file)?.originalLine(line, column) ?? line;
}

/** The JavaScript that runs for a file, or nothing if there is no such file. @param {string} file */
function runningText(file) {
  try {
    return compiledFiles.get(file)?.code ?? fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

module.exports = { homeOf, isFile, isModuleFile, isTypeScript, noteCompiled, originalLine, runningText };
