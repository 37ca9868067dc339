// Finds the calls of a module's functions in example code.
"use strict";

const { literalCode } = require("./literals.js");
const { closerOf, depthChange, endsOperand, itemsIn, pathAt, textOf, tokensOf } = require("./tokens.js");

const IMPORT = /\bimport\s+([\w$\s,*{}]+?)\s*from\s*["'](.*?)["']|([\w$]+|\{[\w$\s,:]*\})\s*=\s*(?:require|await import)\(\s*["'](.*?)["']\s*\)(?:\.([\w$]+))?/g;
const SHOWN_TO_FAIL = /^[^\n]*?(?:\n\s*\/\/ ?=>|\/[/*])[^\n]*\b(?:[Tt]hrows?|\w*Error)\b/;

/** @typedef {import("./tokens.js").Token} Token */
/** @typedef {import("./signatures.js").Signature} Signature */
/** @typedef {{code?: string, class?: string, callback?: string[], exported?: string, isForeign?: boolean}} Meaning What is known of an expression. */
/** @typedef {{functions: Map<string, Signature>, packageName: string, file: string, names: Map<string, Meaning>}} Scope `names` are those bound so far. */
/** @typedef {{signature: Signature, args: Meaning[]}} Call */

/** @param {string} text @param {Scope} scope */
function bindImports(text, { functions, packageName, file, names }) {
  for (const match of text.matchAll(IMPORT)) {
    const [clause, from, member] = [match[1] ?? match[3], match[2] ?? match[4], match[5]];
    const [, whole, listed = ""] = /^(?:\*\s*as\s+)?([\w$]*)[^{]*(?:\{(.*)\})?/s.exec(clause) ?? [];
    const last = from.replace(/\.\w+$/, "").replace(/^.*\//, "").replace(/[-_](.)/g, (_, letter) => letter.toUpperCase());
    // Another entry of the package may have other functions of the same names.
    const isOwnEntry = from.startsWith(`${packageName}/`) && (functions.has(last) || file.includes(from.slice(packageName.length)));
    const isForeign = !from.startsWith(".") && from !== packageName && !isOwnEntry;
    const exported = member ?? [whole, last, "default"].find((name) => functions.has(name));
    if (whole) names.set(whole, isForeign ? { isForeign } : { exported: exported ?? "" });
    for (const [, name, alias] of listed.matchAll(/([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?/g)) names.set(alias ?? name, isForeign ? { isForeign } : { exported: name });
  }
}

/** The function that `a.b.c` names. @param {string[]} path @param {Scope} scope */
function calleeOf([first, ...rest], { functions, names }) {
  const bound = names.get(first);
  if (bound?.class) return rest.length > 0 ? functions.get([bound.class, ...rest].join(".")) : undefined;
  if (bound?.isForeign || bound?.code || bound?.callback) return undefined;
  const head = bound?.exported ?? first;
  const named = functions.get([functions.get(head)?.name ?? head, ...rest].join("."));
  if (named || rest.length === 0 || (!bound && first in globalThis)) return named;
  // Any other first name is taken for the module, or else for an object of the only class that has the method.
  const exported = functions.get(rest.join("."));
  const methods = [...functions.values()].filter((it) => it.role === "method" && it.name === `${it.class}.${rest.join(".")}`);
  const method = new Set(methods).size === 1 ? methods[0] : undefined;
  return bound && bound.exported === undefined ? method : (exported ?? method);
}

/**
 * The calls in `f(x).g(y)`, if such a chain starts at `start`. A method is taken to return an object of its class.
 * @param {Token[]} tokens @param {number} start @param {Scope} scope
 */
function chainAt(tokens, start, scope) {
  const path = pathAt(tokens, start);
  const links = [];
  let opener = start + 2 * path.length - 1;
  let signature = path.length > 0 && tokens[start - 1]?.text !== "function" ? calleeOf(path, scope) : undefined;
  while (signature && tokens[opener]?.text === "(") {
    const closer = closerOf(tokens, opener);
    links.push({ signature, opener, closer });
    signature = tokens[closer + 1]?.text === "." ? scope.functions.get(`${signature.class}.${tokens[closer + 2]?.text}`) : undefined;
    opener = closer + 3;
  }
  return links;
}

/** The names of a function's parameters, if the tokens are a function. @param {Token[]} tokens */
function callbackParams(tokens) {
  const [, bare, listed, arrow] = /^(?:async )?(?:([\w$]+) =>|function [^(]*\(([^)]*)\)|\(([^()]*)\) =>)/.exec(textOf(tokens.slice(0, 40))) ?? [];
  return (bare ?? listed ?? arrow)?.split(",").map((name) => name.trim());
}

/** @param {Token[]} tokens one expression @param {Scope} scope @returns {Meaning} */
function meaningOf(tokens, scope) {
  const bound = tokens.length === 1 && scope.names.get(tokens[0].text);
  if (bound) return bound;
  const last = chainAt(tokens, Number(tokens[0]?.text === "new"), scope).at(-1);
  const makes = last?.closer === tokens.length - 1 && ["constructor", "factory"].includes(last.signature.role);
  if (makes) return { class: last.signature.class };
  return { code: literalCode(tokens, (name) => scope.names.get(name)?.code), callback: callbackParams(tokens) };
}

/** The expression that starts at `start`, in code that may lack semicolons. @param {Token[]} tokens @param {number} start @param {string} text */
function expressionAt(tokens, start, text) {
  let end = start;
  for (let depth = 0; end < tokens.length; end++) {
    const [before, token] = [tokens[end - 1], tokens[end]];
    const startsLine = (endsOperand(before) || before.text === "}") && token.kind !== "mark" && text.slice(before.at + before.text.length, token.at).includes("\n");
    if (depth === 0 && (startsLine || [";", ","].includes(token.text))) break;
    if ((depth += depthChange(token)) < 0) break;
  }
  return tokens.slice(start, end);
}

/** The calls that are not shown to fail. The names that `text` binds are added to the scope. @param {string} text @param {Scope} scope */
function callsIn(text, scope) {
  // A prompt is no part of the code.
  const code = text.replace(/^\s*> /gm, "");
  bindImports(code, scope);
  const tokens = tokensOf(code);
  /** @type {Call[]} */
  const calls = [];
  let failsUntil = -1;
  for (const [at, { kind, text: word }] of tokens.entries()) {
    if (kind !== "name") continue;
    if (["throws", "rejects", "expect"].includes(word) && tokens[at + 1]?.text === "(") {
      const closer = closerOf(tokens, at + 1);
      if (word !== "expect" || /^(toThrow|rejects)/.test(tokens[closer + 2]?.text)) failsUntil = closer;
    }
    const isDeclared = ["const", "let", "var"].includes(tokens[at - 1]?.text);
    const equals = isDeclared && tokens[at + 1]?.text === ":" ? tokens.findIndex((it, place) => place > at && it.text === "=") : at + 1;
    if (tokens[equals]?.text === "=" && tokens[at - 1]?.text !== "." && !/^require|^await import/.test(textOf(tokens.slice(equals + 1, equals + 3)))) {
      scope.names.set(word, meaningOf(expressionAt(tokens, equals + 1, code), scope));
    }
    for (const { signature, opener, closer } of at > failsUntil ? chainAt(tokens, at, scope) : []) {
      if (!tokens[closer] || tokens[closer + 1]?.text === "{" || SHOWN_TO_FAIL.test(code.slice(tokens[closer].at))) continue;
      const items = itemsIn(tokens, opener);
      const spread = items.findIndex(([first]) => first.text === "...");
      calls.push({ signature, args: items.slice(0, spread < 0 ? undefined : spread).map((item) => meaningOf(item, scope)) });
    }
  }
  return calls;
}

module.exports = { callsIn };
