// Imports the code under test, and finds a function in it.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { isClass, membersOf, sourceOf } = require("./classes.js");
const { LoadError } = require("./errors.js");
const { isFile, isModuleFile, isTypeScript, runningText } = require("./files.js");
const { NEEDS_IMPORT, currentVariant, importFrom, prepareImport, requireHere } = require("./imports.js");

/** @param {string} container @returns {Promise<{exported: any, file?: string}>} */
async function importModule(container) {
  const specifier = isFile(container) ? path.resolve(container) : container;
  let file;
  if (isFile(container) && isTypeScript(container)) {
    file = fs.realpathSync(specifier);
    return { exported: await require("./typescript.js").importTypeScript(file), file };
  }
  try {
    file = requireHere.resolve(specifier);
    // `require` can load an ES module too, but only `import` can be given a variant of one.
    const needsImport = currentVariant() && isModuleFile(file, runningText(file));
    if (needsImport) throw Object.assign(new Error("an ES module"), { code: "ERR_REQUIRE_ESM" });
    return { exported: requireHere(file), file };
  } catch (error) {
    const { code } = /** @type {{code?: string}} */ (Object(error));
    if (NEEDS_IMPORT.includes(code ?? "")) {
      prepareImport();
      return { exported: await importFrom(specifier, path.resolve("spec")), file };
    }
    if (file !== undefined || code !== "MODULE_NOT_FOUND") throw error;
    if (container in globalThis) return { exported: Reflect.get(globalThis, container) };
    throw new LoadError(`there is no file or package \`${container}\``, { wanted: container, known: fs.readdirSync(".") });
  }
}

/** A method or a getter of a class's instances, unless a static method has its name. @param {any} owner @param {string} name */
function instanceMember(owner, name) {
  if (typeof owner !== "function" || !owner.prototype || (membersOf(owner).has(name) && typeof owner[name] === "function")) return undefined;
  const member = membersOf(owner.prototype).get(name);
  return member?.get ?? (typeof member?.value === "function" ? member.value : undefined);
}

/**
 * @param {any} exported @param {{container: string, symbol: string}} request
 * @returns {{found: Function, owner: any, takesReceiver?: boolean}}
 */
function find(exported, { container, symbol }) {
  const names = symbol.split(".");
  let owner;
  let found = [exported, exported?.default].find((holder) => holder?.[names[0]] !== undefined);
  if (found === undefined) {
    // `module.exports = f` is the default export, and also answers to its own name.
    const only = [exported, exported?.default].find((value) => typeof value === "function");
    found = only && [only.name, "default"].includes(names[0]) ? { [names[0]]: only } : exported;
  }
  for (const [at, name] of names.entries()) {
    const member = at > 0 && at === names.length - 1 && instanceMember(found, name);
    if (member) return { found: member, owner: found, takesReceiver: true };
    if (found?.[name] === undefined) {
      const own = Object.getOwnPropertyNames(found ?? {});
      const members = at > 0 && isClass(found) ? [...own, ...membersOf(found.prototype).keys()] : undefined;
      const known = members ?? (typeof found === "function" ? ["default", ...Object.keys(found)] : own);
      throw new LoadError(`\`${container}\` exports no \`${symbol}\``, { wanted: name, known });
    }
    [owner, found] = [found, found[name]];
  }
  if (typeof found !== "function") throw new LoadError(`\`${symbol}\` is not a function: its type is ${typeof found}`);
  return { found, owner };
}

/** Whether a function's source tests for the absence of a parameter. @param {string} name @param {string} source */
function isOptional(name, source) {
  const word = `(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`;
  // One that is only handed to another function is for that one to judge.
  const body = source.slice(source.indexOf(")") + 1);
  if (!new RegExp(word).test(body.replace(new RegExp(`[\\w$]\\(${word}\\)`, "g"), ""))) return body.includes(name);
  return new RegExp(`(?:typeof\\s+|!|if\\s*\\(\\s*)${word}|${word}\\s*(?:\\|\\||&&|\\?|[!=]==?\\s*(?:undefined|null|void))`).test(source);
}

/**
 * JavaScript takes any number of arguments, so this refuses only what the source shows to be a mistake.
 * @param {Function} found @param {number} given @param {string} symbol
 */
function checkCount(found, given, symbol) {
  const source = sourceOf(found);
  const list = /^(?:async\s+)?(?:([\w$]+)\s*=>|[^(=]*\(([\w$\s,]*)\))/.exec(source);
  if (!list || given === found.length || /\barguments\b|\[native code\]/.test(source)) return;
  const names = (list[1] ?? list[2]).match(/[\w$]+/g) ?? [];
  if (given < found.length && names.slice(given).every((name) => isOptional(name, source))) return;
  const message = `the spec gives ${given} parameter${given === 1 ? "" : "s"}, but \`${symbol}(${names.join(", ")})\` takes ${found.length}`;
  throw new LoadError(message);
}

module.exports = { checkCount, find, importModule };
