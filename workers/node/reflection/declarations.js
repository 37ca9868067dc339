// Finds the TypeScript declarations of a module, from which mumt reads its types.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { isFile, isTypeScript } = require("../files.js");
const { requireHere } = require("../imports.js");

/** The declarations that stand for a path, which may name code or lack its extension. @param {string} file */
function beside(file) {
  const stem = file.replace(/\.[cm]?js$/, "");
  return [file.replace(/\.([cm]?)js$/, ".d.$1ts"), `${stem}.d.ts`, `${stem}/index.d.ts`].filter(isTypeScript);
}

/** Every file under the conditions of an entry of `exports`, with `types` first. @param {any} entry @returns {string[]} */
function targetsOf(entry) {
  if (typeof entry === "string") return [entry];
  return entry ? [entry.types, ...Object.values(entry)].flatMap(targetsOf) : [];
}

/** @param {string} folder of a package @param {string} subpath such as `.` or `./fp` */
function inPackage(folder, subpath) {
  const manifest = path.join(folder, "package.json");
  if (!isFile(manifest)) return [];
  const { exports, types, typings, main } = JSON.parse(fs.readFileSync(manifest, "utf8"));
  const hasSubpaths = Object.keys(exports ?? {}).some((key) => key.startsWith("."));
  const entries = subpath === "." ? [hasSubpaths ? exports["."] : exports, types, typings, main, "index"] : [exports?.[subpath], subpath];
  return entries.flatMap(targetsOf).flatMap((target) => beside(path.join(folder, target)));
}

/** @param {string} container @param {string} [file] what it resolved to @returns {string[]} */
function declarationsOf(container, file) {
  if (file && isTypeScript(file)) return [file];
  const [, name, rest] = /^((?:@[^/]+\/)?[^/]*)(.*)$/.exec(container.replace(/^node:/, "")) ?? [];
  const installed = (/** @type {string} */ wanted) => (requireHere.resolve.paths(wanted) ?? []).flatMap((folder) => inPackage(path.join(folder, wanted), `.${rest}`));
  const siblings = file && path.isAbsolute(file) ? beside(file) : [];
  const candidates = /^[./]/.test(container) || isFile(container)
    ? [...inPackage(path.resolve(container), "."), ...siblings]
    : [...installed(name), ...siblings, ...installed(`@types/${name.replace(/^@(.*)\//, "$1__")}`)];
  const found = candidates.find(isFile);
  return found ? [fs.realpathSync(found)] : [];
}

module.exports = { declarationsOf };
