// Splits JavaScript into tokens. It takes any text, since examples are often not valid code.
"use strict";

/** @typedef {{kind: string, text: string, at: number}} Token The kind is `name`, `number`, `string`, `regex` or `mark`. */

const KINDS = ["string", "number", "name", "mark"];
const TOKEN = new RegExp(
  [
    /\s+|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/,
    /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{)|\$\{(?:[^{}`]|`[^`]*`|\{[^{}`]*\})*\})*`)/,
    /(0[box]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:[eE][+-]?\d+)?n?)/,
    /([#A-Za-z_$\u00c0-\uffff][\w$\u00c0-\uffff]*)/,
    /(\.\.\.|=>|[=!]==?|[<>]=|&&|\|\||\?\?|\?\.(?!\d)|\*\*|\+\+|--|.)/,
  ].map((part) => part.source).join("|"),
  "sy",
);
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/[a-z]*/y;

/** Whether a slash after this token divides. @param {Token | undefined} token */
function endsOperand(token) {
  if (token?.kind === "mark") return [")", "]", "++", "--"].includes(token.text);
  return token !== undefined && !["return", "case", "typeof"].includes(token.text);
}

/** Leaves out comments. @param {string} text */
function tokensOf(text) {
  /** @type {Token[]} */
  const tokens = [];
  for (let at = 0; at < text.length; ) {
    TOKEN.lastIndex = REGEX.lastIndex = at;
    const match = /** @type {RegExpExecArray} */ (TOKEN.exec(text));
    const regex = match[0] === "/" && !endsOperand(tokens.at(-1)) ? REGEX.exec(text) : null;
    const kind = regex ? "regex" : KINDS.find((_, group) => match[group + 1]);
    const [written] = regex ?? match;
    if (kind) tokens.push({ kind, text: written, at });
    at += written.length;
  }
  return tokens;
}

/** @param {Token} token */
function depthChange({ kind, text }) {
  return kind === "mark" ? Number("([{".includes(text)) - Number(")]}".includes(text)) : 0;
}

/** The position of the bracket that closes the one at `start`, or the end. @param {Token[]} tokens @param {number} start */
function closerOf(tokens, start) {
  for (let at = start, depth = 0; at < tokens.length; at++) if ((depth += depthChange(tokens[at])) <= 0) return at;
  return tokens.length;
}

/** What stands between the commas, inside the bracket at `start`. @param {Token[]} tokens @param {number} start */
function itemsIn(tokens, start) {
  /** @type {Token[][]} */
  const items = [[]];
  let depth = 0;
  for (const token of tokens.slice(start + 1, closerOf(tokens, start))) {
    depth += depthChange(token);
    if (depth === 0 && token.text === ",") items.push([]);
    else items[items.length - 1].push(token);
  }
  return items.filter((item) => item.length > 0);
}

/** The names of `a.b.c`, if one starts at `start`. @param {Token[]} tokens @param {number} start */
function pathAt(tokens, start) {
  const isMember = (/** @type {number} */ at) => [".", "?."].includes(tokens[at - 1]?.text);
  const names = [];
  for (let at = start; tokens[at]?.kind === "name" && isMember(at) === at > start; at += 2) names.push(tokens[at].text);
  return names;
}

/** @param {Token[]} tokens */
function textOf(tokens) {
  return tokens.map((token) => token.text).join(" ");
}

module.exports = { closerOf, depthChange, endsOperand, itemsIn, pathAt, textOf, tokensOf };
