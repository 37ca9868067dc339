// What the tests from `mumt failures --emit vitest` may call. A test file gets only those that it needs.
/* eslint-disable no-unused-vars */

/** What a module exports, as ESM or as CommonJS. @param {any} module @returns {any} */
function exported(module) {
  const only = typeof module.default === "function" ? { [module.default.name]: module.default } : {};
  return { ...only, ...module.default, ...module };
}

/** Iterables as arrays, and maps as records. @param {any} value @returns {any} */
function plain(value) {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value].sort((a, b) => order(a, b));
  if (value instanceof Date) return value.getTime();
  return typeof value === "object" && value?.[Symbol.iterator] ? [...value] : (value ?? null);
}

/** @param {any} left @param {any} right @param {(a: any, b: any) => boolean} agree @returns {boolean} */
function alike(left, right, agree) {
  if (left instanceof Promise || right instanceof Promise) throw new Error("this function returns a promise: add `await` to its calls");
  const [a, b] = [plain(left), plain(right)];
  if ([a, b].every((it) => ["number", "bigint"].includes(typeof it))) return agree(a, b);
  if ([a, b].some((it) => typeof it !== "object" || it === null)) return a === b;
  const keys = Object.keys(a);
  if (keys.length === 0 && String(a) !== String(b)) return false;
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && alike(a[key], b[key], agree));
}

/** @param {any} left @param {any} right @param {boolean} allowNaN @returns {boolean} */
function same(left, right, allowNaN) {
  if (typeof left?.equals === "function") return left.equals(right);
  return alike(left, right, (a, b) => a == b || (allowNaN && a !== a && b !== b));
}

/** @param {any} left @param {any} right @param {number} relative @param {number} absolute @param {boolean} allowNaN */
function close(left, right, relative, absolute, allowNaN) {
  return alike(left, right, (first, second) => {
    const [a, b] = [Number(first), Number(second)];
    if (!Number.isFinite(a - b)) return a === b || (allowNaN && a !== a && b !== b);
    return Math.abs(a - b) <= Math.max(relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
  });
}

/** Negative, zero or positive; NaN if they have no order. @param {any} a @param {any} b @returns {number} */
function order(a, b) {
  const own = ["compareTo", "compare", "comparedTo", "cmp"].find((name) => typeof a?.[name] === "function");
  if (own) return a[own](b);
  if (Array.isArray(a)) return a.slice(0, b.length).map((it, place) => order(it, b[place])).find((it) => it !== 0) ?? a.length - b.length;
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : NaN;
}

/** @param {any} value @returns {any[]} */
function list(value) {
  return value instanceof Map ? [...value.keys()] : value[Symbol.iterator] ? [...value] : Object.keys(value);
}

/** @param {any} value @returns {number} */
function len(value) {
  const own = typeof value === "string" ? undefined : (value.length ?? value.size);
  return typeof own === "function" ? own.call(value) : (own ?? list(value).length);
}

/** Empty lists and records are false. @param {any} value @returns {boolean} */
function truth(value) {
  const isCollection = typeof value === "object" && (value?.[Symbol.iterator] || value?.constructor === Object);
  return isCollection ? len(value) > 0 : Boolean(value);
}

/** @param {any} whole @param {any} item @returns {boolean} */
function contains(whole, item) {
  const own = ["has", "includes", "contains"].find((name) => typeof whole[name] === "function");
  return own && !Array.isArray(whole) ? whole[own](item) : list(whole).some((it) => same(it, item, false));
}

/** @param {any} whole @param {any} key @returns {any} */
function at(whole, key) {
  if (typeof whole.get === "function" && !(key in whole)) return whole.get(key);
  return typeof key !== "string" && whole[Symbol.iterator] ? list(whole).at(Number(key)) : whole[key];
}

/** @param {any} whole @param {any} start @param {any} stop @param {any} step @returns {any} */
function slice(whole, start, stop, step) {
  const [items, stride] = [list(whole), Number(step ?? 1)];
  const [from, to] = [start, stop].map((it) => (it === null ? undefined : stride > 0 ? Number(it) : -1 - Number(it)));
  const part = (stride > 0 ? items : items.reverse()).slice(from, to).filter((_, place) => place % stride === 0);
  return typeof whole === "string" ? part.join("") : part;
}

/** @param {any} a @param {any} b @returns {any} */
function add(a, b) {
  return Array.isArray(a) ? [...a, ...b] : a + b;
}

/** @param {any} a @param {any} b @returns {any} */
function multiply(a, b) {
  if (typeof b === "string" || Array.isArray(b)) return multiply(b, a);
  if (typeof a === "string") return a.repeat(Number(b));
  return Array.isArray(a) ? Array.from({ length: Number(b) }, () => a).flat() : a * b;
}

/** With the sign of `b`. @param {any} a @param {any} b @returns {any} */
function modulo(a, b) {
  const rest = a % b;
  return rest && rest < 0 !== b < 0 ? rest + b : rest;
}

/** One collection, or several values. @param {any[]} given @returns {any[]} */
function sorted(...given) {
  return (given.length === 1 ? list(given[0]) : given).sort((a, b) => order(a, b));
}

/** @param {any[]} given @returns {any[][]} */
function zip(...given) {
  const lists = given.map((it) => list(it));
  return lists[0].slice(0, Math.min(...lists.map((it) => it.length))).map((_, place) => lists.map((it) => it[place]));
}

/** @param {any} thing @param {(thing: any) => unknown} change @returns {any} */
function after(thing, change) {
  change(thing);
  return thing;
}

/** The code may refuse the input with one of these errors. @param {any} error @param {string[]} refusals */
function throwUnless(error, refusals) {
  const names = [error?.name, error?.code];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor?.name);
  if (error?.name === "AssertionError" || !names.some((name) => refusals.includes(name))) throw error;
}
