// The triangle of examples/triangle, in JavaScript.
"use strict";

/** @param {number} a @param {number} b @param {number} c */
exports.area = (a, b, c) => {
  if (a === b && b === c) return (Math.sqrt(3) * a * a) / 4;
  if (a === b) return (c * Math.sqrt(a * a - (c / 2) ** 2)) / 2;
  if (a === c) return (b * Math.sqrt(a * a - (b / 2) ** 2)) / 2;
  if (b === c) return (a * Math.sqrt(b * b - (a / 2) ** 2)) / 2;
  const p = (a + b + c) / 2;
  return Math.sqrt(p * (p - a) * (p - b) * (p - c));
};
