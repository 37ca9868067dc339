// What is a class, what is an object, and which members they have.
"use strict";

const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype);
const PLAIN_KINDS = [Array, Map, Set, Date, Buffer, ArrayBuffer, DataView, String, Number, Boolean];
const PLAIN_PROTOTYPES = new Set(PLAIN_KINDS.map((kind) => kind.prototype));
/** Called without `new`, these convert a value. */
const CONVERTERS = ["Number", "String", "Boolean", "BigInt", "Symbol", "Object"];

/** @param {Function} found */
function sourceOf(found) {
  return Function.prototype.toString.call(found);
}

/** Also a constructor function, which is what compilers make of a class. @param {any} found */
function isClass(found) {
  if (typeof found !== "function" || !found.prototype || Symbol.toStringTag in Object.getPrototypeOf(found)) return false;
  const source = sourceOf(found);
  if (/^class\b|\bnew\.target\b|classCallCheck/.test(source)) return true;
  const hasMembers = prototypesFrom(found.prototype).some((it) => Reflect.ownKeys(it).some((key) => key !== "constructor"));
  if (/\{\s*\[native code\]\s*\}$/.test(source)) return hasMembers && !CONVERTERS.includes(found.name);
  if (hasMembers) return /\bthis\b/.test(source) || !/\breturn\b/.test(source);
  return /^[A-Z]/.test(found.name) && /\bthis\.[\w$]+\s*=[^=]/.test(source);
}

/** `start` and what it inherits from, short of what all objects or all functions share. @param {any} start @returns {any[]} */
function prototypesFrom(start) {
  const chain = [];
  for (let it = start; it && it !== Object.prototype && it !== Function.prototype; it = Object.getPrototypeOf(it)) chain.push(it);
  return chain;
}

/** Properties by name, own and inherited, without running a getter. @param {any} start */
function membersOf(start) {
  /** @type {Map<string, PropertyDescriptor>} */
  const members = new Map();
  for (const owner of prototypesFrom(start).filter((it) => it !== TYPED_ARRAY)) {
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (!members.has(name) && name !== "constructor") members.set(name, member);
    }
  }
  return members;
}

/** @param {any} value */
function isLiteral(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Those of a regular expression's match only say where it was found. @param {any[]} items */
function hasNamedFields(items) {
  const last = Object.keys(items).at(-1);
  return last !== undefined && !/^\d+$/.test(last) && !("index" in items && "input" in items);
}

/** An instance of a class, a literal with methods, or an array with fields. @param {any} value @returns {boolean} */
function isObject(value) {
  if (typeof value !== "object" || value === null) return false;
  if (isLiteral(value)) {
    for (const key in value) if (typeof value[key] === "function") return true;
    return Symbol.iterator in value;
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return hasNamedFields(value);
  if (PLAIN_PROTOTYPES.has(prototype) || Object.getPrototypeOf(prototype) === TYPED_ARRAY) return false;
  return !(typeof value.next === "function" && /^Generator$|Iterator/.test(String(value[Symbol.toStringTag])));
}

/** @param {any} object @returns {string} */
function className(object) {
  const name = typeof object.constructor === "function" && object.constructor.name;
  return typeof name === "string" && name ? name : "Object";
}

/** The first of these methods that the object has, unless all objects have it. @param {any} object @param {string[]} names */
function methodOf(object, ...names) {
  for (const name of names) {
    const method = object[name];
    if (typeof method === "function" && method !== Reflect.get(Object.prototype, name)) return /** @type {Function} */ (method);
  }
  return undefined;
}

/** Its own `==`. `eq` means that only in a class of numbers: elsewhere it builds a query. @param {any} object */
function equalityOf(object) {
  return methodOf(object, "equals") ?? (methodOf(object, "cmp", "comparedTo") && methodOf(object, "eq"));
}

module.exports = { className, equalityOf, isClass, isLiteral, isObject, membersOf, methodOf, prototypesFrom, sourceOf };
