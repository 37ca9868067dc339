// The classes of shapes.py.
"use strict";

class Span {
  constructor(lo, hi) {
    this.lo = lo;
    this.hi = hi;
  }

  static point(at) { return new Span(at, at); }
  get width() { return this.hi - this.lo; }
  hull(other) { return new Span(Math.min(this.lo, other.lo), Math.max(this.hi, other.hi)); }
  contains(x) { return this.lo <= x && x <= this.hi; }
  overlaps(other) { return this.contains(other.lo) || this.contains(other.hi); }
  ends() { return [Span.point(this.lo), Span.point(this.hi)]; }
  scaled(by) { return (this.width * by) / 10; }
  union() { throw new Error("not written yet"); }
  crash() { return this.lo >= 7 ? process.exit(3) : this.lo; }
  equals(other) { return this.width === other.width && (this.width === 0 || this.lo === other.lo); }
  compareTo(other) { return this.width - other.width || this.lo - other.lo; }
  toString() { return `[${this.lo}, ${this.hi}]`; }
}

class Pile {
  #items;

  constructor(items) { this.#items = [...items]; }
  push(item) { this.#items.push(item); }
  pop() { return this.#items.pop(); }
  take(other) { this.#items.push(...other.#items.splice(0)); }
  get length() { return this.#items.length; }
  [Symbol.iterator]() { return this.#items.values(); }
}

const widest = (spans) => Math.max(...spans.map((span) => span.width));

function drain(pile) {
  while (pile.length) pile.pop();
}

module.exports = { Span, Pile, widest, drain };
