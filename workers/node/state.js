// The state of an object as plain values.
"use strict";

const { className, equalityOf, isLiteral, isObject } = require("./classes.js");
const { isCollection, partsOf } = require("./parts.js");
const { encode, encodeFields } = require("./values.js");

/** A state that is deeper or larger than this is written as a graph, and past the last limit not at all. */
const [DEEPEST_TREE, LARGEST_TREE, LARGEST_GRAPH] = [20, 20_000, 200_000];
const [NOT_A_TREE, TOO_LARGE] = [Symbol(), Symbol()];

/** @typedef {(value: any, isComputed: boolean) => any} Visit */

/** One walk over an object and all that it holds. */
class StateWriter {
  /** @param {object} root */
  constructor(root) {
    this.root = root;
    /** @type {string | undefined} */
    this.unread = undefined;
    /** Equal objects may be written differently: a part has its own equality, or the parts have no order. */
    this.isLoose = false;
    this.holdsEquality = false;
  }

  /** One level. `visit` writes a part that is no primitive. @param {any} value @param {boolean} isComputed @param {Visit} visit */
  node(value, isComputed, visit) {
    const part = (/** @type {any} */ item, isOwn = isComputed) => (Object(item) === item ? visit(item, isOwn) : encode(typeof item === "symbol" ? String(item) : item));
    if (isCollection(value)) return this.collection(value, (item) => part(item));
    const { name, stored, computed, isPartial } = partsOf(value, isComputed);
    if (isPartial && !isComputed) this.unread ??= `the state of \`${name}\`${value === this.root ? "" : ` in \`${className(this.root)}\``}`;
    const hasInnerEquality = value !== this.root && isObject(value) && Boolean(equalityOf(value));
    this.holdsEquality ||= hasInnerEquality && !isComputed;
    // A function may have captured what all objects share, which changes between their descriptions.
    this.isLoose ||= hasInnerEquality || (typeof value === "function" && stored.length > 1);
    /** @type {[string, any][]} */
    const fields = [["__class__", encode(name)]];
    for (const [key, item] of stored) fields.push([key, part(item)]);
    for (const [key, item] of computed) fields.push([key, part(item, true)]);
    return encodeFields(fields, 0, (encoded) => encoded);
  }

  /** @param {any} value @param {(item: any) => any} part */
  collection(value, part) {
    if (Array.isArray(value)) return Array.from(value, part);
    if (isLiteral(value)) return encodeFields(Object.entries(value), 0, part);
    const items = Array.from(value, (/** @type {any} */ item) => (value instanceof Map ? item.map(part) : part(item)));
    if (Array.from(value.keys()).every((key) => Object(key) !== key)) return value instanceof Map ? { $map: items } : { $set: items };
    this.isLoose = true;
    const texts = items.map((item) => JSON.stringify(item));
    return { __members__: texts.sort().map((text) => JSON.parse(text)) };
  }

  /** Parts are written out wherever they occur, so it does not matter which of them are shared. @param {number} depth */
  tree(depth) {
    /** @type {object[]} */
    const path = [];
    let count = 0;
    /** @type {Visit} */
    const visit = (value, isComputed) => {
      if (path.includes(value)) return { __cycle__: path.length - path.indexOf(value) };
      if (path.push(value) + depth > DEEPEST_TREE || ++count > LARGEST_TREE) throw NOT_A_TREE;
      const node = this.node(value, isComputed, visit);
      path.pop();
      return node;
    };
    return visit(this.root, false);
  }

  /** A flat list of the parts, which refer to each other by position. */
  graph() {
    this.isLoose = true;
    const found = new Map([[this.root, { at: 0, isComputed: false }]]);
    /** @type {Visit} */
    const visit = (value, isComputed) => {
      if (!found.has(value)) found.set(value, { at: found.size, isComputed });
      if (found.size > LARGEST_GRAPH) throw TOO_LARGE;
      return { __node__: found.get(value)?.at };
    };
    const nodes = [];
    for (const [value, { isComputed }] of found) nodes.push(this.node(value, isComputed, visit));
    return { __class__: className(this.root), __nodes__: nodes };
  }

  /** @param {number} depth */
  write(depth) {
    try {
      return this.tree(depth);
    } catch (error) {
      if (error !== NOT_A_TREE) throw error;
      return this.graph();
    }
  }
}

/** @param {object} object @param {number} depth @returns {{state: any, unread?: string, is_loose: boolean, holds_equality?: boolean}} */
function stateEntries(object, depth) {
  const writer = new StateWriter(object);
  try {
    return { state: writer.write(Math.floor(depth / 3)), unread: writer.unread, is_loose: writer.isLoose, holds_equality: writer.holdsEquality };
  } catch (error) {
    const name = className(object);
    const unread = error === TOO_LARGE ? `all of a \`${name}\` that is so large` : `the state of \`${name}\`, since that threw ${Object(error).name}`;
    return { state: null, unread, is_loose: true };
  }
}

module.exports = { stateEntries };
