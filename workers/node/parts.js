// What a value is made of, one level at a time. The worker and emitted tests both carry this text.
"use strict";

const { types } = require("node:util");

const { className, equalityOf, isLiteral, isObject, membersOf, methodOf, prototypesFrom, sourceOf } = require("./classes.js");

const CONVERSIONS = ["toJSON", "toObject", "toString", "valueOf"];
const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array);
/** The built-in classes whose hidden state their methods give in full. */
const OPEN_CLASSES = [Array, Map, Set, Date, RegExp, Error, String, Number, Boolean, ArrayBuffer, DataView, TYPED_ARRAY, WeakRef];
/** An iterable may have no end. */
const MOST_ITERATED = 100_000;

/** @typedef {[name: string, value: any][]} Fields */
/** @typedef {{name: string, stored: Fields, computed: Fields, isPartial: boolean}} Parts */
/** @typedef {{getters: string[], hasPrivates: boolean, isNative: boolean, weakMaps: [string, WeakMap<object, any>][]}} Layout */

/** @type {WeakMap<object, Layout>} */
const layouts = new WeakMap();

/** @param {any} object */
function layoutOf(object) {
  const prototype = Object.getPrototypeOf(object) ?? Object.prototype;
  let layout = layouts.get(prototype);
  if (!layout) {
    const classes = prototypesFrom(prototype).map((it) => it.constructor).filter((it) => typeof it === "function");
    const isOpen = (/** @type {Function} */ kind) => OPEN_CLASSES.some((it) => kind === it || kind.prototype instanceof it);
    const isBuiltIn = (/** @type {Function} */ kind) => /\{\s*\[native code\]\s*\}$/.test(sourceOf(kind));
    layout = {
      getters: [...membersOf(prototype)].filter(([, member]) => member.get).map(([name]) => name),
      hasPrivates: classes.some((it) => /\.#[\w$]/.test(sourceOf(it))),
      // A generator, and an iterator of the language's own, has no class.
      isNative: classes.some((it) => isBuiltIn(it) && !isOpen(it)) || /Generator|Iterator/.test(String(object[Symbol.toStringTag])),
      weakMaps: classes.every(isBuiltIn) || !process.features.inspector ? [] : require("./hidden.js").weakMapsOf(prototype),
    };
    layouts.set(prototype, layout);
  }
  return layout;
}

/** @param {() => any} read */
function attempt(read) {
  try {
    const value = read();
    // Nobody awaits this promise, and its rejection would end the process.
    if (value instanceof Promise) value.catch(() => {});
    return value;
  } catch (error) {
    return `throws ${Object(error).name}`;
  }
}

/** `undefined` if there may be no end to them. @param {Iterable<any>} iterable @param {number} most */
function boundedItems(iterable, most = MOST_ITERATED) {
  const items = [];
  for (const item of iterable) if (items.push(item) > most) return undefined;
  return items;
}

/** Whether to read its items would use them up. @param {any} value */
function isIterator(value) {
  return typeof value.next === "function" && (Symbol.iterator in value || Symbol.asyncIterator in value);
}

/** Whether it is an array, a set, a map or a record, and nothing more. @param {any} value */
function isCollection(value) {
  return typeof value === "object" && !isObject(value) && (isLiteral(value) || [Array, Map, Set].some((kind) => value instanceof kind));
}

/** The plain value that an object is by its class, if it is one. @param {any} object @returns {any} */
function contentOf(object) {
  if (Array.isArray(object) || types.isTypedArray(object)) return Array.from(/** @type {any[]} */ (object));
  if (object instanceof Map) return new Map(object);
  if (object instanceof Set) return new Set(object);
  if (object instanceof Date) return new Date(object);
  if (types.isBoxedPrimitive(object)) return object.valueOf();
  // Libraries of decimals, fractions and long integers agree on this name.
  const number = methodOf(object, "toNumber") && attempt(() => object.toNumber());
  return typeof number === "number" && (Number.isSafeInteger(number) || !Number.isInteger(number)) ? number : undefined;
}

/** What a built-in class keeps out of its properties. @param {any} object @returns {Fields} */
function slotsOf(object) {
  if (object instanceof Map) return [["[entries]", new Map(object)]];
  if (object instanceof Set) return [["[items]", new Set(object)]];
  if (object instanceof Date) return [["[time]", object.getTime()]];
  if (object instanceof RegExp) return [["[pattern]", [object.source, object.flags]]];
  if (object instanceof WeakRef) return [["[target]", object.deref()]];
  if (types.isBoxedPrimitive(object)) return [["[value]", object.valueOf()]];
  if (types.isAnyArrayBuffer(object)) return [["[items]", Array.from(new Uint8Array(object))]];
  if (types.isDataView(object)) return [["[items]", Array.from(new Uint8Array(object.buffer, object.byteOffset, object.byteLength))]];
  return types.isTypedArray(object) ? [["[items]", Array.from(/** @type {any} */ (object))]] : [];
}

/** @param {any} object @returns {Fields} */
function storedFields(object) {
  const { hasPrivates, weakMaps } = layoutOf(object);
  const fields = slotsOf(object);
  for (const key of types.isTypedArray(object) ? [] : Reflect.ownKeys(object)) {
    // A stack says where an error was made, not what it is.
    if (key !== "stack" || !(object instanceof Error)) fields.push([String(key), attempt(() => object[key])]);
  }
  if (hasPrivates && process.features.inspector) fields.push(...require("./privates.js").privateFields(object));
  for (const [name, map] of weakMaps) if (map.has(object)) fields.push([`#${name}`, map.get(object)]);
  return fields.sort(([a], [b]) => (a < b ? -1 : Number(a > b)));
}

/** What the object's own code says of it. @param {any} object @returns {Fields} */
function computedFields(object) {
  /** @type {Fields} */
  const fields = layoutOf(object).getters.map((name) => [name, attempt(() => object[name])]);
  const conversion = CONVERSIONS.find((it) => methodOf(object, it)?.length === 0);
  const showsLittle = isLiteral(object) || Reflect.ownKeys(object).length + fields.length === 0;
  if (conversion && (conversion === "toJSON" || showsLittle)) fields.push([`${conversion}()`, attempt(() => object[conversion]())]);
  if (Symbol.iterator in object && !isIterator(object) && contentOf(object) === undefined) {
    fields.push(["[items]", attempt(() => boundedItems(object))]);
  }
  return fields.filter(([, value]) => typeof value !== "function");
}

/** A class and its parent may each have a private field of one name. @param {Parts} parts */
function withUniqueNames(parts) {
  const names = new Set(["__class__"]);
  for (const field of [...parts.stored, ...parts.computed]) {
    while (names.has(field[0])) field[0] += "'";
    names.add(field[0]);
  }
  return parts;
}

/** @param {Function} found @returns {Parts} */
function partsOfFunction(found) {
  const { variables, isPartial } = process.features.inspector ? require("./hidden.js").capturedBy(found) : { variables: [], isPartial: true };
  const isClass = found.prototype && prototypesFrom(found.prototype).some((it) => Reflect.ownKeys(it).length > 1);
  if (isClass) return { name: `class ${found.name}`, stored: [], computed: [], isPartial: false };
  return withUniqueNames({ name: "Function", stored: [["__code__", sourceOf(found)], ...variables], computed: [], isPartial });
}

/** The getters of what a getter gave are not run, or `get negated()` would never end. @param {any} object @param {boolean} isComputed @returns {Parts} */
function partsOf(object, isComputed) {
  if (typeof object === "function") return partsOfFunction(object);
  const [name, { isNative, hasPrivates }] = [className(object), layoutOf(object)];
  if (equalityOf(object)) {
    const content = contentOf(object) ?? (Symbol.iterator in object && !isIterator(object) ? attempt(() => boundedItems(object)) : undefined);
    // The fields of a number are its digits, in which a tolerance means nothing. Only a label, such as a unit, says more.
    const stored = () => storedFields(object).filter(([, value]) => typeof content !== "number" || typeof value === "string");
    if (content !== undefined) return withUniqueNames({ name, stored: [...stored(), ["__content__", content]], computed: [], isPartial: false });
  }
  if (isNative && methodOf(object, "resolvedOptions")) return { name, stored: [["[options]", object.resolvedOptions()]], computed: [], isPartial: false };
  // Getters come first, so that the caches which they fill are always full.
  const computed = isComputed || (equalityOf(object) && !isNative) || !isObject(object) ? [] : computedFields(object);
  const isPartial = isNative || (hasPrivates && !process.features.inspector);
  return withUniqueNames({ name: isNative ? String(object[Symbol.toStringTag] ?? name) : name, stored: storedFields(object), computed, isPartial });
}

module.exports = { boundedItems, contentOf, isCollection, isIterator, partsOf };
