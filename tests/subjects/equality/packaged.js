// Values of the types of well-known packages. `make(seed, 0)` is one; any other `change` alters one thing in it.
"use strict";

const Decimal = require("decimal.js");
const Immutable = require("immutable");
const moment = require("moment");

const { numbers, words } = require("./standard.js");

const Person = Immutable.Record({ name: "", scores: Immutable.List() });

module.exports = {
  moment: (seed, change) => moment.utc(1.7e12 + seed).add(change > 1 ? change : 0, "ms").utcOffset(change === 1 ? 60 : 0),
  moment_duration: (seed, change) => moment.duration({ months: seed, milliseconds: change }),
  immutable_list: (seed, change) => Immutable.List(numbers(seed, change)),
  immutable_map: (seed, change) => Immutable.fromJS({ inner: { words: words(seed, change) } }),
  immutable_set: (seed, change) => Immutable.Set(numbers(seed, change)),
  immutable_record: (seed, change) => new Person({ name: "a", scores: Immutable.List(numbers(seed, change)) }),
  decimal: (seed, change) => new Decimal(seed).plus(change / 1000),
};
