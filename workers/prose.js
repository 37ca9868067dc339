// What the sentences of a comment say of parameters and errors.
"use strict";

const NUMBER = String.raw`(-?\d+(?:\.\d+)?)(?![\w%]|[.,]\d)`;
const MUST = String.raw`(?:must|should|has to) be (?:an? \w+ )?`;
/** Each phrase, with the bounds that its numbers give. @type {[string, ...("ge" | "gt" | "le" | "lt")[]][]} */
const RANGES = [
  [String.raw`between ${NUMBER} and ${NUMBER},? \(?exclusive`, "gt", "lt"],
  [String.raw`(?:between|from|range(?: of)?) ${NUMBER} ?(?:and|to|through|-|\.\.) ?${NUMBER}`, "ge", "le"],
  [String.raw`\(${NUMBER} ?(?:-|to|\.\.) ?${NUMBER}\)`, "ge", "le"],
  [String.raw`(?:in|range|interval) \[${NUMBER}, ?${NUMBER}\]`, "ge", "le"],
  [String.raw`(?:in|range|interval) \[${NUMBER}, ?${NUMBER}\)`, "ge", "lt"],
  [String.raw`(?:in|range|interval) \(${NUMBER}, ?${NUMBER}\]`, "gt", "le"],
  [String.raw`(?:in|range|interval) \(${NUMBER}, ?${NUMBER}\)`, "gt", "lt"],
  [`${MUST}(?:at least|greater than or equal to|>=) ?${NUMBER}`, "ge"],
  [`${MUST}(?:greater than|>) ?${NUMBER}`, "gt"],
  [`${MUST}(?:at most|less than or equal to|<=) ?${NUMBER}`, "le"],
  [`${MUST}(?:less than|<) ?${NUMBER}`, "lt"],
  [String.raw`(?:^|\ba |${MUST})non-?negative()`, "ge"],
  [String.raw`(?:(?:^|\ba )positive (?:integer|number|whole)|${MUST}positive)()(?!.*(?:negative|zero))`, "gt"],
];
const QUOTED = /(?<!\w)(?:'([^'\n]{1,60})'|"([^"\n]{1,60})")(?!\w)/g;

/** @typedef {import("./jsdoc.js").Type} Type */

/** The name and the description of each parameter, but not of its fields. @param {string} comment */
function describedParams(comment) {
  const tags = comment.matchAll(/@param\s+(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}\s*)?(?:\[([\w$.]+)[^\n]*?\]+|([\w$.]+))(.*?)(?=\s@\w|\n\s*\n|$)/gs);
  const params = [...tags].map(([, optional, name, text]) => ({ name: optional ?? name, text: text.replace(/\s+/g, " ").replace(/^[ :-]+/, "") }));
  return params.filter(({ name }) => !name.includes("."));
}

/** @param {string} text */
function boundsIn(text) {
  for (const [phrase, ...names] of RANGES) {
    const numbers = new RegExp(phrase, "i").exec(text.replaceAll("`", ""))?.slice(1).map(Number);
    if (numbers && !(numbers[0] >= numbers[1])) return Object.fromEntries(names.map((name, at) => [name, numbers[at]]));
  }
  return undefined;
}

/** @param {string} text */
function quotedIn(text) {
  return [...new Set(Array.from(text.matchAll(QUOTED), ([, single, double]) => single ?? double))];
}

/** The type within the range or the choices that its description gives. @param {Type} type @param {string} text @returns {Type} */
function narrowed(type, text) {
  if (type.kind === "optional") return { ...type, of: type.of?.map((inner) => narrowed(inner, text)) };
  const values = quotedIn(text);
  const isClosed = /\b(one of|either|must be|(valid|possible|allowed) values)\b/i.test(text) && !/\be\.g\.|\b(such as|example|etc|any)\b/i.test(text);
  if (["text", "unknown"].includes(type.kind) && isClosed && values.length > 1) return { kind: "one_of", values };
  const bounds = ["number", "int", "bigint", "unknown"].includes(type.kind) && boundsIn(text);
  if (!bounds) return type;
  const kind = ["number", "unknown"].includes(type.kind) ? (/\b(integer|whole number)\b/i.test(text) ? "int" : "number") : type.kind;
  return { ...type, kind, ...bounds };
}

/** @param {string} comment */
function raisedIn(comment) {
  const tags = comment.matchAll(/@(?:throws|exception)\s+(?:\{(?:@link\s)?([^}]*)\}|`?(\w*(?:Error|Exception))\b)/g);
  return [...new Set([...tags].flatMap(([, types, name]) => (types ?? name).match(/\b[A-Z]\w*/g) ?? []))];
}

module.exports = { describedParams, narrowed, quotedIn, raisedIn };
