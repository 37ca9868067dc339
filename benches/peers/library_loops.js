// A hand-written loop over the relation on moment in libraries.mumt.toml. The second argument is the groups to judge.
"use strict";

const assert = require("node:assert");
const moment = require("moment");

for (let group = 0; group < Number(process.argv[3]); group++) {
  const [instant, days] = [moment.utc(Math.floor(Math.random() * 2e12)), 1 + Math.floor(Math.random() * 999)];
  assert.deepStrictEqual(instant.clone().add(days, "days").subtract(days, "days"), instant);
}
