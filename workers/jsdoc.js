// Reads JSDoc comments, and the types in them.
"use strict";

/** @typedef {{kind: string, of?: Type[], names?: string[], values?: any[], name?: string, ge?: number, gt?: number, le?: number, lt?: number}} Type */
/** @typedef {{name: string, type: string, optional: boolean, fallback?: string}} DocumentedParam */
/** @typedef {{comment: string, about: string, params: DocumentedParam[], returns?: string, variables: string[], isPrivate: boolean}} Doc */
/** @typedef {(name: string) => Type | undefined} Scope The type that a name of the module's own stands for. */

/** @type {Map<string, string>} */
const SCALAR_KINDS = new Map(
  Object.entries({
    number: "number", integer: "int", int: "int", bigint: "bigint", string: "text", boolean: "bool", buffer: "bytes", uint8array: "bytes",
    date: "datetime", "*": "json", any: "json", unknown: "json",
  }),
);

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

/** @param {string} text @param {Scope} scope @returns {Type} */
function typeOf(text, scope) {
  const inner = (/** @type {string} */ part) => typeOf(part, scope);
  if (/^(function\b|\(.*\)\s*=>)/is.test(text)) return { kind: "callback" };
  const options = splitOutside(text.replace(/^[?!]|^\.\.\.|=$/g, ""), "|");
  const present = options.filter((option) => !["null", "undefined"].includes(option));
  if (present.length === 0) return { kind: "unknown" };
  if (present.length < options.length) return { kind: "optional", of: [inner(present.join("|"))] };
  if (present.every((option) => literal(option) !== undefined)) return { kind: "one_of", values: present.map(literal) };
  const [first] = present;
  if (present.length > 1) return present.map(inner).find((type) => type.kind !== "unsupported") ?? inner(first);
  const item = /^(.*)\[\]$/s.exec(first)?.[1] ?? /^(?:(?:Readonly)?Array|Iterable)\.?<(.*)>$/s.exec(first)?.[1];
  if (item !== undefined || /^array$/i.test(first)) return { kind: "list", of: [inner(item ?? "")] };
  const map = /^([Oo]bject|Record|Map)(?:\.?<(.*)>)?$/s.exec(first);
  if (map) {
    const [value = "*", key = "string"] = splitOutside(map[2] ?? "", ",").reverse();
    return { kind: "map", name: map[1], of: [inner(key), inner(value)] };
  }
  if (first.startsWith("(")) return inner(first.slice(1));
  const parts = splitOutside(first.slice(1), ",");
  if (first.startsWith("[")) return { kind: "tuple", of: parts.map(inner) };
  if (first.startsWith("{")) {
    const fields = parts.flatMap((part) => splitOutside(part, ";")).map((part) => splitOutside(part, ":"));
    // A missing comma leaves two fields in one part, and then the names cannot be trusted.
    if (fields.some((field) => field.length > 2)) return { kind: "unsupported", name: "object" };
    const kind = fields.length > 0 && fields.every(([name]) => name.endsWith("?")) ? "options" : "record";
    return { kind, names: fields.map(([name]) => name.replace("?", "")), of: fields.map(([, type]) => inner(type ?? "")) };
  }
  return scope(first) ?? { kind: SCALAR_KINDS.get(first.toLowerCase()) ?? "unsupported", name: first };
}

/** The comment that ends `before`, but for the start of a definition. @param {string} before @returns {Doc} */
function docAtEndOf(before) {
  // Compilers put a method's name between it and its comment.
  const block = /^\/\*\*((?:(?!\*\/).)*)\*\/[\s;]*(?:\}, \{\s*key: "[\w$]+",\s*)?[^\n]*$/s.exec(before.slice(before.lastIndexOf("/**")));
  const comment = (block?.[1] ?? "").replace(/^[ \t]*\*/gm, "");
  const tags = comment.matchAll(/@param\s+\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}\s+(\[?)([\w$.]+)(?:\s*=\s*((?:\[[^\]]*\]|[^\]\n])*)\])?/g);
  return {
    comment,
    about: /^[\s*]*([^@\n*][^@\n]*)/.exec(comment)?.[1].trim() ?? "",
    params: [...tags].map(([, type, bracket, name, fallback]) => ({ name, type: type.trim(), optional: bracket === "[" || type.endsWith("="), fallback })),
    returns: /@returns?\s+\{[?!]?\s*([\w$]+)\s*(?:\|\s*(?:null|undefined)\s*)?\}/.exec(comment)?.[1] ?? /@returns?\s+\{(.*)\}/.exec(comment)?.[1],
    variables: [...comment.matchAll(/@template\s+(?:\{.*?\}\s*)?([\w, ]+)/g)].flatMap(([, names]) => names.split(/[, ]+/)),
    isPrivate: /@(private|protected|internal)\b|@access\s+private/.test(comment),
  };
}

module.exports = { docAtEndOf, literal, splitOutside, typeOf };
