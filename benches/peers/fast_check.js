// fast-check on the doubling relation. Prints the groups judged and the seconds taken.
"use strict";

const fc = require("fast-check");
const { area } = require("../triangle.js");

// Narrowed by hand, it draws uniformly and knows in advance that no double will be too large.
const side =
  process.argv[2] === "narrowed"
    ? fc.noBias(fc.integer({ min: 1e5, max: 5e7 })).map((n) => n / 1e6)
    : fc.double({ min: 0.1, max: 100, noNaN: true });
let groups = 0;
const doubling = fc.property(side, side, side, (a, b, c) => {
  fc.pre(a + b > c && b + c > a && a + c > b && Math.max(a, b, c) <= 50);
  groups++;
  const [larger, scaled] = [area(2 * a, 2 * b, 2 * c), 4 * area(a, b, c)];
  return Math.abs(larger - scaled) <= 1e-9 * Math.max(larger, scaled);
});
const start = performance.now();
fc.assert(doubling, { numRuns: 50_000, seed: 1 });
console.log(groups, (performance.now() - start) / 1000);
