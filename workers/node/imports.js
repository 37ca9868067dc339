// Imports as the user's code would, and knows whether a variant of that code can still take its place.
"use strict";

const path = require("node:path");
const { Module, createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const NEEDS_IMPORT = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE", "ERR_PACKAGE_PATH_NOT_EXPORTED"];
const requireHere = createRequire(path.resolve("spec.js"));

/** @typedef {{path: string, hookIntoImports: () => void}} Variant Other text for one file. */

/** @type {Variant | undefined} */
let variant;
/** Node keeps what `import` has loaded for the life of the process. */
let hasImported = false;

function currentVariant() {
  return variant;
}

/** False if it is too late. @param {Variant} next */
function changeVariant(next) {
  if (!hasImported) variant = next;
  return !hasImported;
}

function noteImported() {
  hasImported = true;
}

/** From now on `import` gives the variant's text. */
function prepareImport() {
  if (!hasImported) variant?.hookIntoImports();
  noteImported();
}

/** @param {string} name @param {string} importer @returns {Promise<any>} */
function importFrom(name, importer) {
  // `import` looks for a package from the file that it is written in.
  const host = /** @type {any} */ (new Module(importer));
  host._compile("module.exports = (name) => import(name)", `${importer}.cjs`);
  return host.exports(path.isAbsolute(name) ? pathToFileURL(name).href : name);
}

module.exports = { NEEDS_IMPORT, changeVariant, currentVariant, importFrom, noteImported, prepareImport, requireHere };
