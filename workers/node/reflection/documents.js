// Finds the text that documents a module: the comments before its functions, its README and its sources.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { sourceOf } = require("../classes.js");
const { isFile, isTypeScript } = require("../files.js");
const { requireHere } = require("../imports.js");

const MOST_FILES = 2000;

/** The nearest folder with a named package, or else the file's own. @param {string} file */
function packageOf(file) {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = path.join(folder, "package.json");
    const name = isFile(manifest) && JSON.parse(fs.readFileSync(manifest, "utf8")).name;
    if (name) return { folder, name };
  }
  return { folder: path.dirname(file), name: "" };
}

/** @param {string} file the module that runs */
function documentsOf(file) {
  const { folder, name } = packageOf(file);
  const isBuilt = /^(dist|build|lib|cjs|esm|umd)\/|\.min\.js$/.test(path.relative(folder, file)) || folder.includes("node_modules");
  const readme = fs.readdirSync(folder).find((entry) => /^readme(\.(md|markdown))?$/i.test(entry));
  return {
    package: name,
    source_folder: isBuilt ? path.join(folder, "src") : undefined,
    readme: readme && fs.readFileSync(path.join(folder, readme), "utf8"),
  };
}

/** The JavaScript that may define the module's functions, and those of its files that are the package's own. @param {string | undefined} file @returns {{texts: string[], files: string[]}} */
function textsFrom(file) {
  if (file && isTypeScript(file)) return { texts: require("../typescript.js").compiledTexts(), files: [] };
  const files = new Set([file ?? ""]);
  /** @type {string[]} */
  const texts = [];
  const read = (/** @type {string} */ source) => (/\.[cm]?js$/.test(source) && isFile(source) ? fs.readFileSync(source, "utf8") : "");
  for (const source of files) {
    if (texts.push(read(source)) > MOST_FILES) break;
    // ES modules are in no cache.
    for (const [, name] of texts[texts.length - 1].matchAll(/\bfrom\s*["'](\.[^"']*)["']/g)) files.add(path.resolve(path.dirname(source), name));
  }
  const cached = Object.keys(requireHere.cache).filter((loaded) => !files.has(loaded)).slice(0, MOST_FILES);
  const folder = file && path.isAbsolute(file) && packageOf(file).folder;
  const isOwn = (/** @type {string} */ source) => folder && !/^\.\.|node_modules/.test(path.relative(folder, source));
  return { texts: [...texts, ...cached.map(read)], files: [...files, ...cached].filter(isOwn) };
}

/** The JSDoc comment before a function, if it has one. @param {Function} found @param {string[]} texts */
function commentOn(found, texts) {
  const source = sourceOf(found);
  const text = texts.find((candidate) => candidate.includes(source)) ?? "";
  const start = text.indexOf(source);
  // Compilers put a method's name between it and its comment.
  return /^(\/\*\*(?:(?!\*\/).)*\*\/)[\s;]*(?:\}, \{\s*key: "[\w$]+",\s*)?[^\n]*$/s.exec(text.slice(text.lastIndexOf("/**", start), start))?.[1];
}

module.exports = { commentOn, documentsOf, textsFrom };
