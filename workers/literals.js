// The values of the literals in an example. No other code of an example ever runs.
"use strict";

const vm = require("node:vm");

const { endsOperand, pathAt } = require("./tokens.js");
const { encode } = require("./values.js");

const LONGEST = 4000;
const TIME_LIMIT_MS = 200;
const MARKS = ["[", "]", "{", "}", "(", ")", ",", ":", "+", "-", "*", "/", "%", "**"];
const CONSTANT = /^(true|false|null|NaN|Infinity|(Math|Number)\.[A-Z\d_]+)$/;
const CALLEE = /^(new (Date|Set|Map)|Date\.UTC|Math\.(sqrt|pow|log|exp))$/;

/** @type {vm.Context | undefined} */
let context;

/**
 * The tokens as code, if they hold nothing but literals and arithmetic.
 * @param {import("./tokens.js").Token[]} tokens @param {(name: string) => string | undefined} codeOf a name bound earlier
 */
function literalCode(tokens, codeOf) {
  const words = [];
  /** @type {string[]} */
  const open = [];
  for (let at = 0; at < tokens.length; at++) {
    const [before, { kind, text }, after] = [tokens[at - 1], tokens[at], tokens[at + 1]];
    const isKey = open.at(-1) === "{" && ["{", ","].includes(before.text);
    // After an operand, these would call it or read its members.
    if (/^[([`]/.test(text) && (endsOperand(before) || ["}", "return", "case", "typeof"].includes(before?.text))) return undefined;
    if (kind === "regex" || (kind === "mark" && !MARKS.includes(text)) || /^`.*\$\{/s.test(text)) return undefined;
    if (kind === "mark" && "([{".includes(text)) open.push(text);
    if (kind === "mark" && ")]}".includes(text) && !open.pop()) return undefined;
    if (kind !== "name" || (isKey && after?.text === ":")) {
      words.push(text);
    } else if (text === "as" && after?.text === "const") {
      at++;
    } else {
      const isNew = text === "new";
      const names = pathAt(tokens, at + Number(isNew));
      const written = `${isNew ? "new " : ""}${names.join(".")}`;
      at += Number(isNew) + 2 * Math.max(names.length - 1, 0);
      const bound = CONSTANT.test(written) ? written : codeOf(written);
      // `new Date()` differs from run to run.
      if (CALLEE.test(written) && tokens[at + 1]?.text === "(" && tokens[at + 2]?.text !== ")") {
        words.push(written, tokens[++at].text);
        open.push("(");
      } else if (bound === undefined) {
        return undefined;
      } else {
        words.push(isKey ? `${written}: (${bound})` : `(${bound})`);
      }
    }
  }
  const code = words.join(" ");
  // The time limit cannot interrupt a power of big integers.
  return code && code.length <= LONGEST && !(words.includes("**") && /\dn\b/.test(code)) ? code : undefined;
}

/** @param {string} code */
function run(code) {
  try {
    return JSON.parse(code);
  } catch {
    context ??= vm.createContext(Object.create(null), { codeGeneration: { strings: false, wasm: false } });
    return structuredClone(vm.runInContext(`(${code})`, context, { timeout: TIME_LIMIT_MS }));
  }
}

/** A value of the protocol, or nothing. @param {string} code from `literalCode` */
function valueOfCode(code) {
  try {
    return encode(run(code));
  } catch {
    return undefined;
  }
}

module.exports = { literalCode, valueOfCode };
