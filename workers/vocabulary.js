// The texts and the regular expressions with which a function, and those that it calls, look at their arguments.
"use strict";

const { isMap, isProxy, isRegExp, isSet } = require("node:util").types;

const { isClass } = require("./classes.js");
const { closureOf, fieldOf, layersOf, lookUp } = require("./closures.js");
const { literal } = require("./jsdoc.js");
const { definitionOf } = require("./parameters.js");
const { closerOf, itemsIn, pathAt, tokensOf } = require("./tokens.js");

const MOST_WORDS = 60;
const MOST_PATTERNS = 4;
const MOST_FUNCTIONS = 25;
const LONGEST_WORD = 40;
const LONGEST_PATTERN = 1000;
const COMPARISONS = ["===", "!==", "==", "!=", "case"];
const SEARCHES = ["includes", "indexOf", "startsWith", "endsWith", "split", "has", "get", "hasOwnProperty"];
const TYPE_NAMES = /^(string|number|object|function|undefined|boolean|symbol|bigint|\[object \w+\])$/;

/** @typedef {import("./tokens.js").Token} Token */
/** @typedef {{words: unknown[], patterns: string[], callees: [Function, any][]}} Vocabulary A callee comes with the owner of its methods. */

/** @type {WeakMap<Function, Vocabulary>} */
const vocabularies = new WeakMap();

/** Flags are dropped, since what matches without them also does with them. @param {string} source */
function inPython(source) {
  if (source.length > LONGEST_PATTERN || /\\[pPkc]|\\u\{|\\ud[89a-f]|(?<!\\)\[\^?\]/i.test(source)) return [];
  return [source.replace(/\\.|\(\?<(?![=!])/g, (it) => (it === "\\/" ? "/" : it === "(?<" ? "(?P<" : it))];
}

/** @param {any} table @returns {unknown[]} */
function keysOf(table) {
  if (typeof table !== "object" || table === null || isProxy(table) || ArrayBuffer.isView(table)) return [];
  return (isMap(table) || isSet(table) ? [...table.keys()] : Array.isArray(table) ? table : Object.keys(table)).slice(0, MOST_WORDS);
}

/** @param {Token} token */
function wordOf({ kind, text }) {
  return kind === "name" ? text : kind === "string" && (literal(text) ?? (/\\|\$\{/.test(text) ? undefined : text.slice(1, -1)));
}

/** The keys of a table that is written in the function, if one starts at `at`. @param {Token[]} tokens @param {number} at */
function writtenKeys(tokens, at) {
  const isRead = (/** @type {number} */ end) => tokens[end + 1]?.text === "[" || (tokens[end + 1]?.text === "." && SEARCHES.includes(tokens[end + 2]?.text));
  const name = tokens[at - 1]?.text === "=" && tokens[at - 2]?.text;
  const isTable = name ? tokens.some((it, place) => it.text === name && isRead(place)) : isRead(closerOf(tokens, at));
  return isTable ? itemsIn(tokens, at).filter(([key, next]) => key.kind === "string" || next?.text === ":").map(([key]) => wordOf(key)) : [];
}

/** @param {Function} found @param {any} self what has the members of its `this` @returns {Vocabulary} */
function ownVocabulary(found, self) {
  const tokens = closureOf(found).place ? tokensOf(definitionOf(found, []).source) : [];
  const valueOf = (/** @type {string[]} */ names) => (names[0] === "this" ? names.slice(1).reduce(fieldOf, self) : lookUp(found, names));
  /** @type {Vocabulary} */
  const { words, patterns, callees } = { words: [], patterns: [], callees: [] };
  for (const [at, token] of tokens.entries()) {
    const [before, after] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
    const isSought = COMPARISONS.includes(before) || COMPARISONS.includes(after) || (before === "(" && SEARCHES.includes(tokens[at - 2]?.text));
    if (token.kind === "string" && isSought && !TYPE_NAMES.test(token.text.slice(1, -1))) words.push(wordOf(token));
    if (token.kind === "regex") patterns.push(token.text.slice(1, token.text.lastIndexOf("/")));
    if (token.text === "{" || token.text === "[") words.push(...writtenKeys(tokens, at));
    const names = pathAt(tokens, at);
    if (names.length === 0) continue;
    const end = at + 2 * names.length - 1;
    const isIndexed = tokens[end]?.text === "[";
    const index = isIndexed ? tokens[end + 1] : undefined;
    const key = index?.kind === "name" ? valueOf(pathAt(tokens, end + 1)) : index && wordOf(index);
    const isFixed = ["string", "number"].includes(typeof key);
    const [value, owner] = [valueOf(isFixed ? [...names, key] : names), names.length > 1 ? valueOf(names.slice(0, -1)) : undefined];
    const regex = [value, owner].find(isRegExp);
    if (regex) patterns.push(regex.source);
    else if (owner && SEARCHES.includes(names[names.length - 1])) words.push(...keysOf(owner));
    else if (typeof value === "function") callees.push([value, isClass(value) ? value.prototype : owner]);
    else if (typeof value === "string" && (isSought || COMPARISONS.includes(tokens[end]?.text))) words.push(value);
    else if (before === "in" || (isIndexed && !isFixed && !Array.isArray(value))) words.push(...keysOf(value));
  }
  return { words, patterns: patterns.flatMap(inPython), callees };
}

/** Those nearest to `found` come first. @param {Function} found @param {any} self what has the members of its `this` */
function vocabularyOf(found, self) {
  const reached = new Map(layersOf(found).map((layer) => [layer, self]));
  const [words, patterns] = [new Set(), new Set()];
  for (const [callee, owner] of reached) {
    const own = vocabularies.get(callee) ?? ownVocabulary(callee, owner);
    vocabularies.set(callee, own);
    for (const word of own.words) if (typeof word === "string" && word && word.length <= LONGEST_WORD && !/\p{Surrogate}/u.test(word)) words.add(word);
    for (const pattern of own.patterns) if (pattern.length > 2) patterns.add(pattern);
    for (const [next, its] of own.callees) if (reached.size < MOST_FUNCTIONS && !reached.has(next)) reached.set(next, its);
  }
  // One that describes a whole text says more than one that finds a part.
  const isWhole = (/** @type {string} */ pattern) => Number(/^\^.*\$$/.test(pattern));
  return { words: [...words].slice(0, MOST_WORDS), patterns: [...patterns].sort((a, b) => isWhole(b) - isWhole(a)).slice(0, MOST_PATTERNS) };
}

module.exports = { vocabularyOf };
