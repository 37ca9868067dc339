// As structured.py.
"use strict";

/** @param {{price: number, quantity: number}[]} orders */
exports.total = (orders) => orders.reduce((sum, order) => sum + order.price * order.quantity, 0);

/** @param {string} text */
exports.slug = (text) => text.toLowerCase().split(/\s+/).filter(Boolean).join("-");

/** @param {number[]} numbers */
exports.ordered = (numbers) => numbers.toSorted((a, b) => a - b);

/** @param {{qty: number, price: number}[]} lines */
exports.summary = (lines) => ({ n: lines.length, sum: lines.reduce((sum, line) => sum + line.qty * line.price, 0) });

/** @param {number[]} numbers */
exports.largest = (numbers) => numbers.toSorted((a, b) => a - b).slice(-3);
