// Builds values from their recipes. Nothing waits unless a step gives a promise.
"use strict";

const { isLiteral, isObject } = require("./classes.js");
const { Comparison } = require("./equality.js");
const { applyBuiltin, applyOperator, lack, objectFor, slice, whenSettled } = require("./operations.js");
const { OMITTED, targetOf } = require("./targets.js");
const { decodeRecord, listOf } = require("./values.js");

/** @type {Record<string, (a: any, b: any) => any>} */
const CALLBACKS = {
  identity: (x) => x,
  negate: (x) => -x,
  double: (x) => x + x,
  is_positive: (x) => x > 0,
  add: (a, b) => a + b,
  compare: (a, b) => Number(a > b) - Number(a < b),
};

/** @param {string} name @param {any[]} args @param {object} [keywords] */
function callMethod(name, [object, ...args], keywords) {
  if (name === "__call__" && typeof object === "function") return object(...args, ...(keywords ? [keywords] : []));
  const method = object?.[name];
  if (typeof method !== "function") return lack(object, `${name}()`);
  return method.apply(object, keywords ? [...args, keywords] : args);
}

/** @param {any} whole @param {any} key a place in the order of iteration, or a key */
function partOf(whole, key) {
  if (typeof key === "string") return whole instanceof Map ? whole.get(key) : whole[key];
  return (Array.isArray(whole) ? whole : listOf(whole))[key];
}

/** The numbers of two objects, side by side, unless anything else differs. @param {any} left @param {any} right @param {boolean} isApproximate */
function differencesOf(left, right, isApproximate) {
  const comparison = new Comparison(isApproximate);
  if (!comparison.areAlike(left, right)) return {};
  return { numbers: [0, 1].map((side) => comparison.numbers.map((pair) => pair[side])), unread: comparison.unread ?? null };
}

/** @param {any} value */
function isSomething(value) {
  if (Object(value) !== value) return value != null && value !== "";
  return isObject(value) || (isLiteral(value) ? Object.keys(value).length : (value.length ?? value.size)) > 0;
}

/** @param {any} left @param {any} right */
function areSurelySame(left, right) {
  const comparison = new Comparison(false);
  return isSomething(left) && comparison.areAlike(left, right) && !comparison.unread && comparison.numbers.every(([a, b]) => a == b);
}

/** For each item the place of the first that equals it; or what could not be read. @param {any[]} items */
function classesOf(items) {
  /** @type {number[]} */
  const firsts = [];
  let unread;
  const places = items.map((item, at) => {
    const isEqual = (/** @type {number} */ first) => {
      const comparison = new Comparison(false);
      const areEqual = comparison.areAlike(items[first], item) && comparison.gap() === 0;
      unread ??= areEqual ? comparison.unread : undefined;
      return areEqual;
    };
    return firsts.find(isEqual) ?? firsts[firsts.push(at) - 1];
  });
  return unread ?? places;
}

/** @type {Record<string, (name: any, args: any[], keywords?: object) => any>} */
const STEPS = {
  call: (id, args, keywords) => (keywords ? targetOf(Number(id)).call(...args, { "**": keywords }) : targetOf(Number(id)).call(...args)),
  method: (name, args, keywords) => (typeof args[0] === "function" || objectFor(args[0], name)) && callMethod(name, args, keywords),
  plainmethod: callMethod,
  after: (name, args, keywords) => whenSettled(STEPS.method(name, args, keywords), () => args[0]),
  attribute: (name, [object]) => (name in Object(object) && (isObject(object) || typeof object[name] !== "function") ? object[name] : lack(object, name)),
  operator: (name, [a, b]) => applyOperator(name, a, b),
  builtin: (name, [value, key, field]) => (name === "setattr" ? void (objectFor(value, name)[key] = field) : applyBuiltin(name, value)),
  slice: (_, [object, start, stop, step]) => slice(object, start, stop, step),
  part: (_, [whole, key]) => partOf(whole, key),
  entry: (_, [whole, place]) => (isLiteral(whole) ? Object.entries(whole) : listOf(whole))[place],
  compare: (_, [left, right, isApproximate]) => differencesOf(left, right, isApproximate),
  same: (_, [left, right]) => areSurelySame(left, right),
  classes: (_, [items]) => classesOf(items),
  given: (_, [plain]) => lack(plain, "class"),
  callback: (name) => CALLBACKS[name],
  lambda: (_, [params, tree]) => require("./lambdas.js").makeLambda(params, tree),
  function: (id) => targetOf(Number(id)).call,
  pattern: (_, [source, flags]) => new RegExp(source, flags),
  change: (_, [root, change]) => whenSettled(change(root), () => root),
  trace: (_, [subject, calls]) => require("./sequences.js").run(subject, calls, true),
  apply: (_, [subject, calls]) => require("./sequences.js").run(subject, calls, false),
  omitted: () => OMITTED,
  observe: (id, [args, places]) => require("./observation.js").observe(targetOf(Number(id)).call, args, places),
};

/** @param {any[]} recipe with its arguments built */
function runStep([step, name, args, keywords]) {
  const value = STEPS[step](name, args, keywords);
  return typeof value?.then === "function" ? Promise.resolve(value) : value;
}

/** Builds each item in its place, in order. @param {any[]} items @returns {any[] | Promise<any[]>} */
function buildItems(items, start = 0) {
  for (let at = start; at < items.length; at++) {
    if (typeof items[at] !== "object") continue;
    const item = (items[at] = build(items[at]));
    if (item instanceof Promise) return item.then((settled) => ((items[at] = settled), buildItems(items, at + 1)));
  }
  return items;
}

/** A value, or a promise of it. It uses up `json`. @param {any} json @returns {any} */
function build(json) {
  if (json === null || typeof json !== "object") return json;
  if (Array.isArray(json)) return buildItems(json);
  if (json.$do?.[0] === "argument") {
    const [inner, at] = json.$do[2];
    return whenSettled(build(inner), () => inner.$do[2][at]);
  }
  if (json.$do) {
    const recipe = buildItems(json.$do, 2);
    return recipe instanceof Promise ? recipe.then(runStep) : runStep(recipe);
  }
  const keys = Object.keys(json);
  return whenSettled(buildItems(Object.values(json)), (values) => {
    keys.forEach((key, at) => (json[key] = values[at]));
    return decodeRecord(json, keys);
  });
}

/** @param {(...args: any[]) => any} call @param {any[]} row */
function callWithRecipes(call, row) {
  return whenSettled(buildItems(row), (args) => call(...args));
}

module.exports = { build, callWithRecipes };
