// The state that no property shows: what a function has captured, and what a class keeps in a WeakMap.
"use strict";

const { prototypesFrom, sourceOf } = require("./classes.js");
const { hiddenPartsOf, valueOf } = require("./privates.js");

/** Past this many, the functions that one calls are a library, and no state. */
const MOST_FUNCTIONS = 24;
/** Functions that were found to have captured nothing. @type {WeakSet<Function>} */
const stateless = new WeakSet();

/** @param {string} source */
function namesIn(source) {
  return new Set(source.match(/(?<![\w$#]|[^.]\.)[A-Za-z_$][\w$]*/g));
}

/** @param {Function} found @returns {{scopes: {description: string, object: any}[], bound: [string, any][]}} */
function surroundingsOf(found) {
  const hidden = new Map(hiddenPartsOf(found).internalProperties?.map(({ name, value }) => [name, value]));
  const read = (/** @type {string} */ name) => hidden.has(name) ? valueOf(hidden.get(name)) : undefined;
  const scopes = Array.from(read("[[Scopes]]") ?? [], (/** @type {any} */ scope) => scope);
  const bound = hidden.has("[[TargetFunction]]") ? ["[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"] : [];
  return { scopes: scopes.filter((scope) => scope.description !== "Global"), bound: bound.map((name) => [name, read(name)]) };
}

/** The variables of the calls around a function that it names. Those of its module belong to no one object. @param {Function} found */
function variablesOf(found) {
  if (stateless.has(found)) return [];
  const { scopes, bound: variables } = surroundingsOf(found);
  // A CommonJS module is a function with no name.
  if (["Closure", "Module", "Script"].includes(scopes.at(-1)?.description ?? "")) scopes.pop();
  for (const name of scopes.length > 0 ? namesIn(sourceOf(found)) : []) {
    const scope = scopes.find((it) => Object.hasOwn(it.object, name));
    if (scope) variables.push([name, scope.object[name]]);
  }
  if (variables.length === 0) stateless.add(found);
  return variables;
}

/** What a function has captured, and what the functions among that have. @param {Function} found */
function capturedBy(found) {
  /** @type {[string, any][]} */
  const variables = [];
  const reached = new Map([[found, ""]]);
  for (const [inner, path] of reached) {
    if (reached.size > MOST_FUNCTIONS) return { variables, isPartial: true };
    for (const [name, value] of variablesOf(inner)) {
      variables.push([path + name, typeof value === "function" ? { __code__: sourceOf(value) } : value]);
      if (typeof value === "function" && !reached.has(value)) reached.set(value, `${path}${name}.`);
    }
  }
  return { variables, isPartial: false };
}

/** Compilers keep `#private` fields in these. @param {object} prototype @returns {[string, WeakMap<object, any>][]} */
function weakMapsOf(prototype) {
  return prototypesFrom(prototype).flatMap(({ constructor }) => {
    if (typeof constructor !== "function") return [];
    const { scopes } = surroundingsOf(constructor);
    const named = Array.from(namesIn(sourceOf(constructor)), (name) => [name, scopes.find((it) => Object.hasOwn(it.object, name))?.object[name]]);
    return /** @type {[string, WeakMap<object, any>][]} */ (named.filter(([, value]) => value instanceof WeakMap));
  });
}

module.exports = { capturedBy, weakMapsOf };
