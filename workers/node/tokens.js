// Splits JavaScript into tokens, for coverage and for seeing through wrappers.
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

module.exports = { closerOf, tokensOf };
