// Makes functions from the trees of a relation's lambdas. They mean what they do in a relation, and not what JavaScript would make of them.
"use strict";
const { isLiteral, isObject } = require("./classes.js");
const { Comparison } = require("./equality.js");
const { applyBuiltin, applyOperator, modulo } = require("./operations.js");

/** @typedef {(names: Record<string, any>) => any} Compiled */

/** @param {any} value */
function lengthOf(value) {
  if (typeof value === "string") return [...value].length;
  return isObject(value) ? applyBuiltin("len", value) : (value.length ?? value.size ?? Object.keys(value).length);
}

/** @param {any} value */
function truth(value) {
  return typeof value === "object" && value !== null && !isObject(value) && !(value instanceof Date) ? lengthOf(value) > 0 : Boolean(value);
}

/** @param {any} a @param {any} b */
function areEqual(a, b) {
  if (Object(a) !== a && Object(b) !== b) return typeof a === "string" || typeof b === "string" ? a === b : a == b;
  const comparison = new Comparison(false);
  return comparison.areAlike(a, b) && comparison.gap() === 0;
}

/** Negative, zero or positive. Lists go item by item. @param {any} a @param {any} b @returns {number} */
function order(a, b) {
  if (isObject(a) || isObject(b)) return applyOperator("<", a, b) ? -1 : applyOperator(">", a, b) ? 1 : 0;
  if (Array.isArray(a)) return a.slice(0, b.length).map((item, at) => order(item, b[at])).find((sign) => sign !== 0) ?? a.length - b.length;
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : NaN;
}

/** @param {any} item @param {any} whole @returns {boolean} */
function contains(item, whole) {
  if (isObject(whole)) return applyOperator("in", item, whole);
  if (typeof whole === "string") return whole.includes(item);
  return isLiteral(whole) ? Object.hasOwn(whole, item) : [...(whole instanceof Map ? whole.keys() : whole)].some((own) => areEqual(own, item));
}

/** @param {any} whole @param {any} key */
function itemOf(whole, key) {
  if (isObject(whole)) return applyOperator("[]", whole, key);
  if (whole instanceof Map) return whole.get(key);
  if (typeof key === "string") return Object.hasOwn(whole, key) ? whole[key] : undefined;
  return typeof key === "number" && !isLiteral(whole) ? (typeof whole === "string" ? [...whole] : whole).at(key) : whole[key];
}

/** @param {any} whole @param {number | null} start @param {number | null} stop @param {number | null} step */
function slice(whole, start, stop, step) {
  const [items, stride] = [[...whole], step ?? 1];
  const [from, to] = [start, stop].map((end) => (end === null ? undefined : stride > 0 ? end : -1 - end));
  const part = (stride > 0 ? items : items.reverse()).slice(from, to).filter((_, at) => at % stride === 0);
  return typeof whole === "string" ? part.join("") : part;
}

/** @type {Record<string, (a: any, b: any) => any>} */
const OPERATORS = {
  "+": (a, b) => (Array.isArray(a) ? [...a, ...b] : a + b),
  "-": (a, b) => a - b,
  "*": (a, b) => (typeof a === "string" ? a.repeat(b) : typeof b === "string" ? b.repeat(a) : a * b),
  "/": (a, b) => Number(a) / Number(b),
  "//": (a, b) => (typeof a === "bigint" ? (a - modulo(a, b)) / b : Math.floor(a / b)),
  "%": modulo,
  "**": (a, b) => a ** b,
  "|": (a, b) => Number(BigInt(a) | BigInt(b)),
  "^": (a, b) => Number(BigInt(a) ^ BigInt(b)),
  "&": (a, b) => Number(BigInt(a) & BigInt(b)),
  "<<": (a, b) => Number(BigInt(a) << BigInt(b)),
  ">>": (a, b) => Number(BigInt(a) >> BigInt(b)),
  "==": areEqual,
  "!=": (a, b) => !areEqual(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
  is: (a, b) => (a ?? null) === (b ?? null),
  "is not": (a, b) => (a ?? null) !== (b ?? null),
  in: contains,
  "not in": (item, whole) => !contains(item, whole),
  "[]": itemOf,
};

/** @param {any[]} args one collection, or several values @param {number} side */
function extreme(args, side) {
  return (args.length === 1 ? [...args[0]] : args).reduce((best, item) => (side * order(item, best) > 0 ? item : best));
}

/** @type {Record<string, (...args: any[]) => any>} */
const BUILTINS = {
  neg: (x) => (x === 0 ? 0 : -x),
  abs: (x) => (x < 0 ? -x : x),
  sign: (x) => Number(x > 0) - Number(x < 0),
  floor: Math.floor,
  ceil: (x) => Math.ceil(x) + 0,
  sqrt: Math.sqrt,
  int: (x) => Math.trunc(Number(x)) + 0,
  float: Number,
  bool: truth,
  str: (x) => (typeof x === "boolean" ? (x ? "True" : "False") : String(x ?? "None")),
  len: lengthOf,
  min: (...args) => extreme(args, -1),
  max: (...args) => extreme(args, 1),
  sum: (items, start = 0) => [...items].reduce((total, item) => total + item, start),
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  strip: (text) => text.trim(),
  startswith: (text, start) => text.startsWith(start),
  endswith: (text, end) => text.endsWith(end),
  setattr: (object, name, value) => void (object[name] = value),
};

/** @param {string} name @param {any[]} args @param {string[]} keywords */
function callMethod(name, [receiver, ...args], keywords) {
  if (name === "__call__") return receiver(...args);
  if (typeof receiver[name] !== "function" && Object.hasOwn(BUILTINS, name)) return BUILTINS[name](receiver, ...args);
  if (typeof receiver[name] !== "function") throw new TypeError(`a lambda has JavaScript's own methods, and this value has no \`${name}\``);
  const named = args.splice(args.length - keywords.length);
  return receiver[name](...args, ...(named.length > 0 ? [Object.fromEntries(keywords.map((key, at) => [key, named[at]]))] : []));
}

/** Each takes the node's name, the values of all its operands, and its words. @type {Record<string, (name: string, args: any[], words: string[]) => any>} */
const NODES = {
  operator: (name, [a, b]) => OPERATORS[name](a, b),
  builtin: (name, args) => BUILTINS[name](...args),
  compare: (_, sides, symbols) => symbols.every((symbol, at) => OPERATORS[symbol](sides[at], sides[at + 1])),
  method: callMethod,
  not: (_, [value]) => !truth(value),
  list: (_, items) => items,
  record: (_, parts) => Object.fromEntries(parts.flatMap((key, at) => (at % 2 === 0 ? [[key, parts[at + 1]]] : []))),
  slice: (_, [whole, start, stop, step]) => slice(whole, start, stop, step),
  field: (name, [whole]) => whole[name],
  call: (_, [callee, ...args]) => callee(...args),
};

/** @param {[string, string, any[], string[]]} tree @returns {Compiled} */
function compiled([kind, name, operands, words]) {
  if (kind === "constant") return () => operands[0];
  if (kind === "parameter") return (names) => names[name];
  const parts = operands.map(compiled);
  if (kind === "if") return (names) => parts[truth(parts[1](names)) ? 0 : 2](names);
  if (kind !== "and" && kind !== "or") return (names) => NODES[kind](name, parts.map((part) => part(names)), words);
  return (names) => {
    const first = parts[0](names);
    return truth(first) === (kind === "or") ? first : parts[1](names);
  };
}

/** @param {string[]} params @param {[string, string, any[], string[]]} tree */
function makeLambda(params, tree) {
  const body = compiled(tree);
  const made = (/** @type {any[]} */ ...args) => body(Object.fromEntries(params.map((name, at) => [name, args[at]])));
  // Some code asks how many arguments a function takes.
  return Object.defineProperty(made, "length", { value: params.length });
}

module.exports = { makeLambda };
