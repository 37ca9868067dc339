// What the tests from `mumt failures --emit vitest` may call. A test file gets only those that it needs.
/* eslint-disable no-unused-vars, no-unassigned-vars */
/** The file that is written defines these: a file of mumt's equality, and the test that runs. @type {any} */
let part, /** @type {any} */ running;

/** What a module exports, as ESM or as CommonJS. @param {any} module @returns {any} */
function exported(module) {
  const only = typeof module.default === "function" ? { [module.default.name]: module.default } : {};
  return { ...only, ...module.default, ...module };
}

/** A map as a record. @param {any} value @returns {any} */
function plain(value) {
  return value instanceof Map ? Object.fromEntries(value) : value;
}

/** With no difference in what can be read, and some state that cannot, the test is skipped.
 * @param {any} left @param {any} right @param {boolean} isApproximate @param {(a: any, b: any, isState: boolean) => boolean} agree */
function judged(left, right, isApproximate, agree) {
  if (left instanceof Promise || right instanceof Promise) throw new Error("this function returns a promise: add `await` to its calls");
  const comparison = new (part("./equality.js").Comparison)(isApproximate);
  const areAlike = comparison.areAlike(left, right) && comparison.numbers.every((/** @type {[any, any, boolean]} */ pair) => agree(...pair));
  if (areAlike && comparison.unread) running.skip(`no difference was found, but ${comparison.unread} cannot be read`);
  return areAlike;
}

/** @param {any} left @param {any} right @param {boolean} allowNaN @returns {boolean} */
function same(left, right, allowNaN) {
  return judged(left, right, false, (a, b) => a == b || (allowNaN && a !== a && b !== b));
}

/** @param {any} left @param {any} right @param {number} relative @param {number} absolute @param {boolean} allowNaN */
function close(left, right, relative, absolute, allowNaN) {
  return judged(left, right, true, (first, second, isState) => {
    const [a, b] = [Number(first), Number(second)];
    if (!Number.isFinite(a - b)) return a === b || (allowNaN && a !== a && b !== b);
    // Integers in an object count or name something, as in a date, so the default `relative` does not apply to them.
    const isExact = isState && Number.isInteger(a) && Number.isInteger(b) && relative <= 1e-9;
    const gap = isExact ? Number(BigInt(first) - BigInt(second)) : a - b;
    return Math.abs(gap) <= Math.max(isExact ? 0 : relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
  });
}

/** A set in which objects with the same state are one. @param {any} items @returns {Set<any>} */
function setOf(items) {
  return new Set(list(items).filter((item, place, all) => all.findIndex((it) => same(it, item, true)) === place));
}

/** @param {any} left @param {any} right @returns {boolean} */
function sameItems(left, right) {
  const [lefts, rights] = [list(left), list(right)];
  const tally = (/** @type {any[]} */ items, /** @type {any} */ item) => items.filter((it) => same(it, item, true)).length;
  return lefts.length === rights.length && lefts.every((item) => tally(lefts, item) === tally(rights, item));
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
  return own && ![Array, Set, Map].includes(whole.constructor) ? whole[own](item) : list(whole).some((it) => same(it, item, false));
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

/** @param {() => unknown} call @param {any[]} names @returns {Promise<boolean>} */
async function raises(call, ...names) {
  try {
    await call();
    return false;
  } catch (/** @type {any} */ error) {
    const own = [error?.name, error?.code];
    for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) own.push(kind.constructor?.name);
    return names.length === 0 || names.flat().some((name) => own.includes(name));
  }
}

/** Each call's result, or its error's class. @param {any} subject @param {any[][]} calls @returns {Promise<any[]>} */
async function trace(subject, calls) {
  const results = [];
  for (const [name, ...args] of calls) {
    try {
      const result = await (typeof subject[name] === "function" ? subject[name](...args) : subject[name]);
      // The next call may change a list or a record.
      const isPlain = Array.isArray(result) || result?.constructor === Object;
      results.push(result === subject ? { self: true } : result?.next ? [...result] : isPlain ? structuredClone(result) : result);
    } catch (/** @type {any} */ error) {
      results.push({ error: error?.name === "Error" ? error.constructor.name : (error?.name ?? "thrown") });
    }
  }
  return results;
}

/** @param {any} subject @param {any[][]} calls @returns {Promise<any>} */
async function applied(subject, calls) {
  await trace(subject, calls);
  return subject;
}

/** The code may refuse the input with one of these errors. @param {any} error @param {string[]} refusals */
function throwUnless(error, refusals) {
  const names = [error?.name, error?.code];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor?.name);
  if (error?.name === "AssertionError" || !names.some((name) => refusals.includes(name))) throw error;
}
