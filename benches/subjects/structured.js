// As structured.py.
"use strict";

/** @param {{price: number, quantity: number}[]} orders */
exports.total = (orders) => orders.reduce((sum, order) => sum + order.price * order.quantity, 0);

/** @param {string} text */
exports.slug = (text) => text.toLowerCase().split(/\s+/).filter(Boolean).join("-");

/** @param {number[]} numbers */
exports.ordered = (numbers) => numbers.toSorted((a, b) => a - b);
