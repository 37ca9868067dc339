// Where a function was written, and what the names in it stand for. None of the package's code runs to find out.
"use strict";

const { isProxy } = require("node:util").types;

const { sourceOf } = require("./classes.js");
const { hiddenPartsOf, valueOf } = require("./privates.js");
const { tokensOf } = require("./tokens.js");

const MOST_WRAPPERS = 4;
const PATH = String.raw`([\w$]+(?: \. [\w$]+)*?)`;
/** Compilers write a call of an import as `(0, a.b)(x)`. */
const CALLEE = String.raw`(?<![\w$]|\. )(?:\( 0 , )?${PATH}(?: \))?`;

/** @typedef {{scopes: object[], target?: Function, place?: {scriptId: string, lineNumber: number, columnNumber: number}}} Closure */

/** @type {WeakMap<Function, Closure>} */
const closures = new WeakMap();

/** @param {Function} found @returns {Closure} */
function closureOf(found) {
  let closure = closures.get(found);
  if (closure) return closure;
  const hidden = new Map(hiddenPartsOf(found).internalProperties?.map(({ name, value }) => [name, value]));
  const [scopes, target] = [hidden.get("[[Scopes]]"), hidden.get("[[TargetFunction]]") ?? hidden.get("[[Target]]")].map((handle) => handle && valueOf(handle));
  const objects = Array.from(scopes ?? [], (/** @type {any} */ scope) => scope).filter((scope) => scope.description !== "Global").map((scope) => scope.object);
  closures.set(found, (closure = { scopes: objects, target, place: hidden.get("[[FunctionLocation]]")?.value }));
  return closure;
}

/** @param {any} owner @param {string} name */
function fieldOf(owner, name) {
  for (let holder = owner; Object(holder) === holder && !isProxy(holder); holder = Object.getPrototypeOf(holder)) {
    const field = Object.getOwnPropertyDescriptor(holder, name);
    if (field) return field.value;
  }
  return undefined;
}

/** What `a.b.c` stands for inside `found`, if `a` is declared outside it. @param {Function} found @param {string[]} names */
function lookUp(found, names) {
  return names.reduce(fieldOf, closureOf(found).scopes.find((scope) => Object.hasOwn(scope, names[0])));
}

/** The function to which `found` only passes its arguments on. @param {Function} found */
function delegateOf(found) {
  const tokens = tokensOf(sourceOf(found));
  const code = tokens.map((token) => (token.kind === "string" ? '""' : token.text)).join(" ");
  const [, params, body] = /^[^(]*\( ((?:[\w$.,]+ )*)\) (?:=> )?(.*)$/.exec(code) ?? /^(?:async )?([\w$]+ )=> (.*)$/.exec(code) ?? [];
  if (body === undefined || code.startsWith("class ")) return undefined;
  const passes = new RegExp(String.raw`^(?:\{ return )?(?:await |new )?${CALLEE}(?: \. (?:call|apply))? \( ((?:[\w$.,]+ )*)\)(?: ;)?(?: \})?$`).exec(body);
  const given = [...params.split(" "), ",", "...", "this", "arguments"];
  let callee = passes?.[2].split(" ").every((word) => given.includes(word)) ? passes[1] : undefined;
  // A decorator's wrapper names no parameter, and may do more than call.
  if (/^(\.\.\. [\w$]+ )?$/.test(params)) {
    const all = (params.split(" ")[1] ?? "arguments").replaceAll("$", "\\$");
    callee ??= new RegExp(String.raw`${CALLEE} (?:\. apply \( [\w$]+ ,|\( \.\.\.) ${all} \)`).exec(body)?.[1];
  }
  const delegate = callee && lookUp(found, callee.split(" . "));
  return typeof delegate === "function" && closureOf(delegate).place ? delegate : undefined;
}

/** `found`, then each function that it wraps. The last does the work. @param {Function} found */
function layersOf(found) {
  const layers = [found];
  for (const layer of layers) {
    const inner = closureOf(layer).target ?? delegateOf(layer);
    if (inner && layers.length <= MOST_WRAPPERS) layers.push(inner);
  }
  return layers;
}

module.exports = { closureOf, fieldOf, layersOf, lookUp };
