// One equality: a class's own, or else all state. The worker and emitted tests both carry this text.
"use strict";

const { equalityOf, isLiteral, isObject } = require("./classes.js");
const { contentOf, isCollection, partsOf } = require("./parts.js");

const MOST_COMPARED = 5_000_000;
/** Where a value stands: outside all objects, in what one stores, or in what a getter gave. */
const [OUTSIDE, STORED, COMPUTED] = [0, 1, 2];

/** @typedef {[left: any, right: any, place: number]} Pair */

/** @param {any} value */
function isNumber(value) {
  return typeof value === "number" || typeof value === "bigint";
}

/** What a class's own `equals` says of two objects. @param {any} left @param {any} right @returns {boolean | undefined} */
function ownAnswer(left, right) {
  if (!isObject(left) || !isObject(right)) return undefined;
  const [own, other] = equalityOf(left) ? [left, right] : [right, left];
  const answer = equalityOf(own)?.call(own, other);
  return answer === undefined || typeof answer?.then === "function" ? undefined : Boolean(answer);
}

/** Outside objects, an iterator or a typed array is the list of its items. @param {any} value */
function asResult(value) {
  const isList = typeof value === "object" && !isObject(value) && !isCollection(value) && Symbol.iterator in value;
  return isList ? Array.from(value) : value;
}

/** Walks two values side by side. Whether their numbers agree is for the caller to say. */
class Comparison {
  /** @param {boolean} isApproximate @param {Comparison} [outer] @param {{count: number}} steps */
  constructor(isApproximate, outer, steps = { count: 0 }) {
    this.isApproximate = isApproximate;
    this.outer = outer;
    /** The numbers that stand in the same places, and whether that is within an object. @type {[any, any, boolean][]} */
    this.numbers = [];
    /** What could not be read, and so may hide a difference. @type {string | undefined} */
    this.unread = undefined;
    /** @type {Map<any, Set<any>>} */
    this.met = new Map();
    this.steps = steps;
  }

  /** False if anything but their numbers differs. @param {any} left @param {any} right */
  areAlike(left, right, place = OUTSIDE) {
    return this.areAllAlike([[left, right, place]]);
  }

  /** @param {Pair[]} pairs */
  areAllAlike(pairs) {
    const waiting = pairs.reverse();
    try {
      for (let pair; (pair = waiting.pop()); ) {
        const inner = this.innerPairs(...pair);
        if (!inner) return false;
        for (let at = inner.length; at-- > 0; ) waiting.push(inner[at]);
      }
    } catch (error) {
      if (this.outer || !(error instanceof RangeError)) throw error;
      this.unread = "all of a value that is so large";
    }
    return true;
  }

  /** How far its numbers are apart, as a share of their size: 0 only if all are equal. */
  gap() {
    const apart = this.numbers.filter(([a, b]) => a != b && (a === a || b === b)).map((pair) => pair.map(Number));
    return apart.reduce((most, [a, b]) => Math.max(most, Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b)) || Number.MIN_VALUE), 0);
  }

  /** @param {Comparison} inner */
  adopt(inner) {
    for (const pair of inner.numbers) this.numbers.push(pair);
    for (const [left, rights] of inner.met) for (const right of rights) this.meet(left, right);
    this.unread ??= inner.unread;
  }

  /** @param {any} left @param {any} right */
  meet(left, right) {
    this.met.set(left, (this.met.get(left) ?? new Set()).add(right));
  }

  /** @param {any} left @param {any} right @returns {boolean} */
  hasMet(left, right) {
    return Boolean(this.met.get(left)?.has(right) || this.outer?.hasMet(left, right));
  }

  /** What must be alike for these two to be, or nothing if they differ. @param {any} left @param {any} right @param {number} place @returns {Pair[] | undefined} */
  innerPairs(left, right, place) {
    if ((isNumber(left) || typeof left === "boolean") && (isNumber(right) || typeof right === "boolean")) {
      this.numbers.push([typeof left === "boolean" ? Number(left) : left, typeof right === "boolean" ? Number(right) : right, place !== OUTSIDE]);
      return [];
    }
    if (left == null || right == null) return left == right ? [] : undefined;
    if (Object(left) !== left && Object(right) !== right) return typeof left === typeof right && String(left) === String(right) ? [] : undefined;
    if (++this.steps.count > MOST_COMPARED) throw new RangeError();
    if (this.hasMet(left, right) || (left === right && place !== OUTSIDE)) return [];
    this.meet(left, right);
    if (place === OUTSIDE) [left, right] = [asResult(left), asResult(right)];
    const isLeftPlain = Object(left) !== left || isCollection(left);
    const isRightPlain = Object(right) !== right || isCollection(right);
    if (isLeftPlain && isRightPlain) return this.pairsOfPlain(left, right, place);
    if (!isLeftPlain && !isRightPlain) return this.pairsOfObjects(left, right, place);
    const sides = isLeftPlain ? [left, contentOf(right)] : [contentOf(left), right];
    return sides.some((it) => it === undefined || it instanceof Date) ? undefined : [[sides[0], sides[1], place]];
  }

  /** @param {any} left @param {any} right @param {number} place @returns {Pair[] | undefined} */
  pairsOfPlain(left, right, place) {
    if (Object(left) !== left || Object(right) !== right) return undefined;
    if (Array.isArray(left) || Array.isArray(right)) {
      const areEven = Array.isArray(left) && Array.isArray(right) && left.length === right.length;
      return areEven ? Array.from(left, (item, at) => [item, right[at], place]) : undefined;
    }
    if (left instanceof Set || right instanceof Set) {
      if (!(left instanceof Set && right instanceof Set)) return undefined;
      return this.areMatched([...left].filter((it) => !right.has(it)), [...right].filter((it) => !left.has(it)), place) ? [] : undefined;
    }
    if (isLiteral(left) && isLiteral(right)) {
      const [keys, others] = [Object.keys(left), Object.keys(right)];
      if (keys.length === others.length && keys.every((key, at) => key === others[at])) return keys.map((key) => [left[key], right[key], place]);
    }
    const [a, b] = [left, right].map((it) => (isLiteral(it) ? new Map(Object.entries(it)) : it));
    const unmatched = (/** @type {Map<any, any>} */ own, /** @type {Map<any, any>} */ other) => [...own].filter(([key]) => !other.has(key));
    const [lefts, rights] = [unmatched(a, b), unmatched(b, a)];
    if (lefts.some(([key]) => Object(key) !== key) || !this.areMatched(lefts, rights, place)) return undefined;
    return [...a].filter(([key]) => b.has(key)).map(([key, item]) => [item, b.get(key), place]);
  }

  /** Pairs each item with the nearest on the other side, in any order. @param {any[]} lefts @param {any[]} rights @param {number} place */
  areMatched(lefts, rights, place) {
    if (lefts.length !== rights.length) return false;
    for (const item of lefts) {
      let best;
      for (const [at, other] of rights.entries()) {
        const inner = new Comparison(this.isApproximate, this, this.steps);
        if (inner.areAlike(item, other, place) && (!best || inner.gap() < best.gap)) best = { gap: inner.gap(), at, inner };
        if (best?.gap === 0) break;
      }
      if (!best) return false;
      rights.splice(best.at, 1);
      this.adopt(best.inner);
    }
    return true;
  }

  /** @param {any} left @param {any} right @param {number} place @returns {Pair[] | undefined} */
  pairsOfObjects(left, right, place) {
    // What a getter makes afresh may equal only itself.
    const answer = place === COMPUTED ? ownAnswer(left, right) || undefined : ownAnswer(left, right);
    if (answer || (answer === undefined && left === right)) return [];
    if (answer === false && !this.isApproximate) return undefined;
    const [a, b] = [partsOf(left, place === COMPUTED), partsOf(right, place === COMPUTED)];
    const [lefts, rights] = [a, b].map(({ stored, computed }) => [...stored, ...computed]);
    if (a.name !== b.name || lefts.length !== rights.length || lefts.some(([name], at) => name !== rights[at][0])) return undefined;
    if ((a.isPartial || b.isPartial) && place !== COMPUTED) this.unread ??= `the state of \`${a.name}\``;
    /** @type {Pair[]} */
    const pairs = lefts.map(([, item], at) => [item, rights[at][1], at < a.stored.length ? Math.max(place, STORED) : COMPUTED]);
    if (answer === undefined) return pairs;
    // Its class tells them apart, so only a gap in their numbers, or in what is unread, can be to blame.
    const inner = new Comparison(this.isApproximate, this, this.steps);
    if (!inner.areAllAlike(pairs)) return undefined;
    this.adopt(inner);
    // A number's state is the nearest float, which may be the same for two that differ by rounding.
    return this.unread || typeof contentOf(left) === "number" || inner.numbers.some(([x, y]) => x != y) ? [] : undefined;
  }
}

module.exports = { Comparison, isNumber };
