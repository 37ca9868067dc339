// Values of the language's own types. `make(seed, 0)` is one; any other `change` alters one thing in it.
"use strict";

/** Six numbers, of which a change alters one. */
function numbers(seed, change) {
  return Array.from({ length: 6 }, (_, at) => ((seed * 31) % 30) + 30 * at + (change > 0 && at === change % 6 ? 200 : 0));
}

const words = (seed, change) => numbers(seed, change).map((it) => `w${it}`);

class Account {
  #history;
  constructor(history) {
    this.#history = history;
    this.kind = "account";
  }
  last() {
    return this.#history.at(-1);
  }
}

const secrets = new WeakMap();
class Vault {
  constructor(secret) {
    secrets.set(this, secret);
  }
}

class Lazy {
  constructor(items) {
    this.items = items.values();
  }
}

module.exports = {
  numbers,
  words,
  url: (seed, change) => new URL(`https://example.org/${words(seed, change).slice(0, 3).join("/")}?${words(seed, change).slice(3).join("&")}`),
  regexp: (seed, change) => new RegExp(words(seed, change === 1 ? 0 : change).join("|"), change === 1 ? "i" : ""),
  error: (seed, change) => new RangeError(words(seed, change)[0], { cause: words(seed, change).slice(1) }),
  typed_array: (seed, change) => Float32Array.from(numbers(seed, change)),
  private_fields: (seed, change) => new Account([new Date(1.7e12 + seed + (change === 1)), ...numbers(seed, change === 1 ? 0 : change)]),
  weak_map_fields: (seed, change) => new Vault(numbers(seed, change)),
  keyed_by_objects: (seed, change) => new Map(numbers(seed, change).map((it) => [new Account([it]), 1])),
  closure(seed, change) {
    const kept = numbers(seed, change);
    const total = () => kept.reduce((a, b) => a + b);
    return { kind: "closure", mean: () => total() / 6 };
  },
  lazy_holder: (seed, change) => new Lazy(numbers(seed, change)),
};
