// The `signatures` request, for `mumt init`. It runs inside the Node worker, which passes it its own helpers.
"use strict";

const fs = require("node:fs");

/** @typedef {{kind: string, of?: Type[], names?: string[], values?: any[], name?: string}} Type */

/** @type {Record<string, string>} */
const SCALAR_KINDS = { number: "number", string: "text", boolean: "bool", bigint: "bigint", integer: "int", int: "int", buffer: "bytes", uint8array: "bytes", "*": "unknown", any: "unknown" };

/**
 * `text` split at each `separator` outside brackets and quotes, up to the first bracket that closes none.
 * @param {string} text @param {string} separator
 */
function splitOutside(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\*.*?\*\/|\/\/[^\n]*|=>|./gs)) {
    if (/^\/[*/]/.test(token)) continue;
    depth += Number(/^[([{<]$/.test(token)) - Number(/^[)\]}>]$/.test(token));
    if (depth < 0) break;
    if (depth === 0 && token === separator) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** @param {string} text */
function literal(text) {
  try {
    return JSON.parse(text.replace(/^'(.*)'$/, '"$1"'));
  } catch {
    return undefined;
  }
}

/** @param {string} text a JSDoc type @returns {Type} */
function typeOf(text) {
  const options = splitOutside(text.replace(/^[?!]|=$/g, ""), "|");
  const present = options.filter((option) => !["null", "undefined"].includes(option));
  if (present.length === 0) return { kind: "unknown" };
  if (present.length < options.length) return { kind: "optional", of: [typeOf(present.join("|"))] };
  if (present.every((option) => literal(option) !== undefined)) return { kind: "one_of", values: present.map(literal) };
  const [first] = present;
  const item = /^(.*)\[\]$/s.exec(first)?.[1] ?? /^(?:Readonly)?Array\.?<(.*)>$/s.exec(first)?.[1];
  if (item !== undefined || /^array$/i.test(first)) return { kind: "list", of: [typeOf(item ?? "*")] };
  if (first.startsWith("(")) return typeOf(first.slice(1));
  const parts = splitOutside(first.slice(1), ",");
  if (first.startsWith("[")) return { kind: "tuple", of: parts.map(typeOf) };
  if (first.startsWith("{")) {
    const fields = parts.map((part) => splitOutside(part, ":"));
    // A missing comma leaves two fields in one part, and then the names cannot be trusted.
    if (fields.some((field) => field.length > 2)) return { kind: "unsupported", name: "object" };
    return { kind: "record", names: fields.map(([name]) => name.replace("?", "")), of: fields.map(([, type]) => typeOf(type ?? "*")) };
  }
  return { kind: SCALAR_KINDS[first.toLowerCase()] ?? "unsupported", name: first };
}

/** @param {string} name @param {Function} found @param {string[]} texts the sources that may define it */
function signatureOf(name, found, texts) {
  const source = Function.prototype.toString.call(found);
  const before = texts.find((text) => text.includes(source))?.split(source)[0] ?? "";
  const comment = /^\/\*\*((?:(?!\*\/).)*)\*\/\s*[^\n]*$/s.exec(before.slice(before.lastIndexOf("/**")))?.[1] ?? "";
  const documented = [...comment.replace(/^[ \t]*\*/gm, "").matchAll(/@param\s+\{((?:[^{}]|\{[^{}]*\})*)\}\s+(\[?)([\w$]+)(?![\w$.])/g)];
  const bare = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source)?.[1];
  const written = bare ? [bare] : splitOutside(source.slice(source.indexOf("(") + 1), ",");
  const declared = written.length > 0 ? written : ["x", "y", "z"].slice(0, found.length);
  const params = declared.flatMap((text, at) => {
    const [pattern, fallback] = splitOutside(text, "=");
    const doc = documented.find((it) => it[3] === pattern) ?? (/^[[{]/.test(pattern) ? documented[at] : undefined);
    const own = /^[\w$]+$/.test(pattern) ? pattern : (doc?.[3] ?? `arg${at + 1}`);
    const type = typeOf(doc?.[1] ?? (/^[[{]/.test(pattern) && !fallback ? pattern.replace(/(?<=[[,]\s*)\w+(?=[^}]*$)/g, "*") : "*"));
    if (pattern.startsWith("...")) return at === 0 ? ["a", "b"].map((letter) => ({ name: letter, type })) : [];
    return [{ name: own, type, optional: fallback !== undefined || doc?.[2] === "[", default: literal(fallback ?? "") }];
  });
  return { name, about: /^[\s*]*([^@\n*][^@\n]*)/.exec(comment)?.[1].trim() ?? "", params };
}

/** @param {{container: string, symbol: string}} request @param {import("./worker.js").Helpers} worker */
module.exports = async function signatures(request, { importModule, find }) {
  const { exported, file } = await importModule(request.container);
  const files = new Set([file ?? "", ...Object.keys(require.cache).slice(0, 2000)]);
  const texts = [...files].filter((it) => /\.[cm]?js$/.test(it)).map((it) => fs.readFileSync(it, "utf8"));
  const isFunction = (/** @type {any} */ it) => typeof it === "function" && !/^class\b/.test(String(it));
  const all = Object.keys(exported ?? {}).filter((name) => name[0] !== "_" && isFunction(exported[name]));
  const names = request.symbol !== "*" ? [request.symbol] : isFunction(exported) ? ["default", ...all] : all;
  return { functions: names.map((symbol) => signatureOf(symbol, find(exported, { ...request, symbol }).found, texts)) };
};
