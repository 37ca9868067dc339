// What a relation's operators and built-in functions mean for an object.
"use strict";

const { className, equalityOf, isObject, methodOf } = require("./classes.js");
const { isNumber } = require("./equality.js");
const { Lacking } = require("./errors.js");
const { listOf } = require("./values.js");

/** @param {any} value @param {string} operation @returns {never} */
function lack(value, operation) {
  throw new Lacking(`${isObject(value) ? `\`${className(value)}\`` : "a plain value"} has no \`${operation}\``);
}

/** @param {any} value @param {string} operation */
function objectFor(value, operation) {
  return isObject(value) ? value : lack(value, operation);
}

/** @param {any} result @param {(value: any) => any} next */
function whenSettled(result, next) {
  return typeof result?.then === "function" ? Promise.resolve(result).then(next) : next(result);
}

/** @param {any} value */
function primitiveOf(value) {
  if (value instanceof Date) return value.valueOf();
  return isObject(value) ? methodOf(value, "valueOf")?.call(value) : value;
}

/** @param {any} value @param {string} operation */
function numberOf(value, operation) {
  const number = primitiveOf(value);
  return isNumber(number) ? number : lack(value, operation);
}

/** @param {any} a @param {any} b @returns {any} */
function areEqual(a, b) {
  const [own, other] = isObject(a) && equalityOf(a) ? [a, b] : [b, a];
  const equals = isObject(own) && equalityOf(own);
  if (!equals) return lack(isObject(a) ? a : b, "==");
  if (isObject(other)) return whenSettled(equals.call(own, other), Boolean);
  // `equals` is seldom written for plain values, such as null.
  try {
    const answer = equals.call(own, other);
    if (answer === true || (answer === false && isNumber(other) && methodOf(own, "toNumber"))) return answer;
  } catch {
    // Then it has no answer.
  }
  return lack(own, "==");
}

/** @param {any} value @returns {((other: any) => any) | undefined} */
function comparerOf(value) {
  if (!isObject(value)) return undefined;
  const own = methodOf(value, "compareTo", "compare", "comparedTo", "cmp");
  // With two parameters it is the comparator of a collection's items.
  if (own && own.length !== 2) return own.bind(value);
  const shared = typeof value.constructor === "function" && methodOf(value.constructor, "compare");
  return shared ? (other) => shared.call(value.constructor, value, other) : undefined;
}

/** @param {string} name @param {(a: any, b: any) => boolean} holds @returns {(a: any, b: any) => any} */
function ordering(name, holds) {
  return (a, b) => {
    const forward = comparerOf(a);
    if (forward) return whenSettled(forward(b), (sign) => holds(sign, 0));
    const backward = comparerOf(b);
    if (backward) return whenSettled(backward(a), (sign) => holds(0, sign));
    const [x, y] = [primitiveOf(a), primitiveOf(b)];
    const areAlike = (isNumber(x) && isNumber(y)) || (typeof x === "string" && typeof y === "string");
    return areAlike ? holds(x, y) : lack(isObject(a) ? a : b, name);
  };
}

/** @param {string} name @param {(a: any, b: any) => any} apply @returns {(a: any, b: any) => any} */
function arithmetic(name, apply) {
  return (a, b) => {
    const [x, y] = [numberOf(a, name), numberOf(b, name)];
    const areWhole = [x, y].every((number) => typeof number === "bigint" || Number.isInteger(number));
    const isExact = name !== "/" && areWhole && (typeof x === "bigint" || typeof y === "bigint" || /[|^&<>]/.test(name));
    if (!isExact) return apply(Number(x), Number(y));
    const result = apply(BigInt(x), BigInt(y));
    return typeof x === "number" && typeof y === "number" && Number.isSafeInteger(Number(result)) ? Number(result) : result;
  };
}

/** A relation's `%` has the sign of its divisor. @param {any} a @param {any} b @returns {any} */
function modulo(a, b) {
  const rest = a % b;
  return rest && rest < 0 !== b < 0 ? rest + b : rest;
}

/** @param {any} object @param {any} key */
function itemOf(object, key) {
  const method = methodOf(objectFor(object, "[]"), "get") ?? (Number.isInteger(key) ? methodOf(object, "at") : undefined);
  // It may have the key as a field, where `get` is for something else.
  if (typeof key === "string" && !(object instanceof Map) && Object.hasOwn(object, key)) return object[key];
  if (method) return method.call(object, key);
  const place = key < 0 && Number.isInteger(object.length) ? key + object.length : key;
  const isItem = (typeof place === "string" || isNumber(place)) && String(place) in object && !(String(place) in Object.prototype);
  return isItem ? object[String(place)] : lack(object, "[]");
}

/** @param {any} object @returns {number | undefined} */
function lengthOf(object) {
  for (const name of ["length", "size"]) {
    const member = object[name];
    const length = typeof member === "function" && member.length === 0 ? member.call(object) : member;
    if (Number.isInteger(length)) return length;
  }
  return undefined;
}

/** @param {any} object @param {string} operation */
function itemsOf(object, operation) {
  // A relation iterates over the keys of a map.
  if (object instanceof Map) return listOf(object.keys());
  return Symbol.iterator in object ? listOf(object) : lack(object, operation);
}

/** @param {any} object @param {number | null} start @param {number | null} stop @param {number | null} step */
function slice(object, start, stop, step) {
  const method = methodOf(objectFor(object, "slice"), "slice");
  if (!method || (step ?? 1) !== 1) return lack(object, "slice");
  return stop === null ? method.call(object, start ?? 0) : method.call(object, start ?? 0, stop);
}

/** @type {Record<string, (a: any, b: any) => any>} */
const OPERATORS = {
  "==": areEqual,
  "<": ordering("<", (a, b) => a < b),
  "<=": ordering("<=", (a, b) => a <= b),
  ">": ordering(">", (a, b) => a > b),
  ">=": ordering(">=", (a, b) => a >= b),
  "+": arithmetic("+", (a, b) => a + b),
  "-": arithmetic("-", (a, b) => a - b),
  "*": arithmetic("*", (a, b) => a * b),
  "/": arithmetic("/", (a, b) => a / b),
  "//": arithmetic("//", (a, b) => (typeof a === "bigint" ? (a - modulo(a, b)) / b : Math.floor(a / b))),
  "%": arithmetic("%", modulo),
  "**": arithmetic("**", (a, b) => a ** b),
  "|": arithmetic("|", (a, b) => a | b),
  "^": arithmetic("^", (a, b) => a ^ b),
  "&": arithmetic("&", (a, b) => a & b),
  "<<": arithmetic("<<", (a, b) => a << b),
  ">>": arithmetic(">>", (a, b) => a >> b),
  in: (item, object) => {
    const method = methodOf(objectFor(object, "in"), "has", "includes", "contains") ?? lack(object, "in");
    return whenSettled(method.call(object, item), Boolean);
  },
  "[]": itemOf,
};

/** The public ones that need no argument. @param {object} object @returns {string[]} */
function plainMethods(object) {
  const parent = Object.getPrototypeOf(object);
  if (!parent || parent === Object.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(parent)).filter(
    ([name, { value }]) => typeof value === "function" && value.length === 0 && name !== "constructor" && name[0] !== "_",
  );
  return [...new Set([...own.map(([name]) => name), ...plainMethods(parent)])];
}

/** @type {Record<string, (object: any) => any>} */
const BUILTINS = {
  neg: (object) => -numberOf(object, "neg"),
  pos: (object) => numberOf(object, "pos"),
  invert: (object) => ~numberOf(object, "invert"),
  abs: (object) => {
    const number = numberOf(object, "abs");
    return number < 0 ? -number : number;
  },
  int: (object) => {
    const number = numberOf(object, "int");
    return typeof number === "bigint" ? number : Math.trunc(number) + 0;
  },
  float: (object) => Number(numberOf(object, "float")),
  len: (object) => lengthOf(object) ?? lack(object, "len"),
  bool: (object) => (lengthOf(object) ?? lack(object, "bool")) > 0,
  str: (object) => (methodOf(object, "toString") ?? lack(object, "str")).call(object),
  hash: (object) => (methodOf(object, "hashCode") ?? lack(object, "hash")).call(object),
  fields: (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => typeof value !== "function")),
  methods: plainMethods,
  list: (object) => itemsOf(object, "list"),
  reversed: (object) => itemsOf(object, "reversed").reverse(),
};

/** @param {string} name @param {any} a @param {any} b */
function applyOperator(name, a, b) {
  if (!isObject(a) && !isObject(b)) return lack(a, name);
  return Object.hasOwn(OPERATORS, name) ? OPERATORS[name](a, b) : lack(isObject(a) ? a : b, name);
}

/** @param {string} name @param {any} value */
function applyBuiltin(name, value) {
  if (name === "undefined" || name === "BigInt") return name === "BigInt" ? BigInt(value) : undefined;
  const kind = Reflect.get(globalThis, name);
  if (kind?.BYTES_PER_ELEMENT) return kind.from(value, (/** @type {any} */ item) => (kind === BigInt64Array || kind === BigUint64Array ? BigInt(item) : item));
  return Object.hasOwn(BUILTINS, name) ? BUILTINS[name](objectFor(value, name)) : lack(value, name);
}

module.exports = { applyBuiltin, applyOperator, lack, modulo, objectFor, slice, whenSettled };
