// The parameters of one function or constructor, from its source and its comment.
"use strict";

const { sourceOf } = require("./classes.js");
const { docAtEndOf, literal, splitOutside, typeOf } = require("./jsdoc.js");
const { isOptional } = require("./worker.js");

/** @typedef {import("./jsdoc.js").Type} Type */
/** @typedef {import("./jsdoc.js").Scope} Scope */
/** @typedef {{name: string, type: Type, optional?: boolean, default?: any, has_default?: boolean}} Param */
/** @typedef {{source: string, doc: import("./jsdoc.js").Doc, count: number, isMinified?: boolean}} Definition `source` has no comments. */

/** @type {Record<string, string>} */
const KINDS_OF_DEFAULTS = { boolean: "bool", number: "number" };

/** Keeps every position. @param {string} source */
function withoutComments(source) {
  const tokens = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\\.|(\/\*.*?\*\/|\/\/[^\n]*)/gs;
  return source.replace(tokens, (token, comment) => (comment ? " ".repeat(token.length) : token));
}

/** @param {string} members the rest of a class, from the start of a method */
function firstMember(members) {
  let depth = 0;
  for (const { 0: token, index } of members.matchAll(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\\.|[(){}]/g)) {
    depth += Number(token === "(" || token === "{") - Number(token === ")" || token === "}");
    if (depth === 0 && token === "}") return members.slice(0, index + 1);
  }
  return members;
}

/** @param {Function} found @param {string[]} texts the sources that may define it @returns {Definition} */
function definitionOf(found, texts) {
  const whole = sourceOf(found);
  const text = texts.find((it) => it.includes(whole)) ?? "";
  const doc = docAtEndOf(text.slice(0, text.indexOf(whole)));
  const source = withoutComments(whole);
  if (!/^class\b/.test(source)) return { source, doc, count: found.length };
  const start = source.search(/(?<![.\w$])constructor\s*\(/);
  if (start < 0) {
    const parent = Object.getPrototypeOf(found);
    const inherited = parent.prototype ? definitionOf(parent, texts) : { source: "()", doc, count: 0 };
    return { ...inherited, doc: { ...inherited.doc, about: doc.about, isPrivate: doc.isPrivate } };
  }
  const own = docAtEndOf(whole.slice(0, start));
  const merged = { ...(own.params.length > 0 ? own : doc), comment: `${doc.comment}\n\n${own.comment}`, about: doc.about || own.about, isPrivate: own.isPrivate };
  return { source: firstMember(source.slice(start)), doc: merged, count: found.length };
}

/** The arguments of the first call of a parameter, if the body calls it. @param {string} name @param {string} source */
function callOf(name, source) {
  const body = source.slice(source.indexOf("(") + 1);
  const call = new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}(?:\\?\\.|(\\.call|\\.apply))?\\(`).exec(body);
  return call ? splitOutside(body.slice(call.index + call[0].length), ",").slice(call[1] ? 1 : 0) : undefined;
}

/** @param {string} name @param {string[]} args what the body passes it @returns {Type} */
function callbackType(name, args) {
  if (/compar|cmp|order/i.test(name)) return { kind: "callback", values: ["compare"] };
  if (/pred|test|filter|cond|^is[A-Z]/i.test(name)) return { kind: "callback", values: ["is_positive"] };
  const takesTwo = /reduc|combin|merge|fold/i.test(name) || (args.length === 2 && !/^(\+\+)?(i|index|key)\b/.test(args[1]));
  return { kind: "callback", values: takesTwo ? ["add"] : ["identity", "negate", "double"] };
}

/** An option is never random text, and a whole default may mean that only whole numbers will do. @param {Param} field @returns {Type} */
function optionType({ type, default: fallback }) {
  const kind = type.kind === "unknown" ? (KINDS_OF_DEFAULTS[typeof fallback] ?? "unknown") : type.kind;
  if (fallback !== undefined && ["text", "unknown"].includes(kind)) return { kind: "one_of", values: [fallback] };
  return { ...type, kind: kind === "number" && Number.isInteger(fallback) ? "int" : kind };
}

/** @param {Param[]} fields @returns {Type} */
function recordType(fields) {
  const typed = fields.map((field) => (field.optional ? { ...field, type: optionType(field) } : field));
  const kept = typed.filter(({ type, optional }) => !optional || !["unknown", "unsupported", "callback", "map", "json"].includes(type.kind));
  if (kept.length === 0) return { kind: "unsupported", name: "options" };
  return { kind: kept.every((it) => it.optional) ? "options" : "record", names: kept.map((it) => it.name), of: kept.map((it) => it.type) };
}

/** @param {string} pattern @param {boolean} isOptional the whole of it has a default @param {Scope} scope @returns {Param[]} */
function destructuredFields(pattern, isOptional, scope) {
  return splitOutside(pattern.slice(1), ",").filter((field) => !field.startsWith("...")).map((field) => {
    const [target, fallback] = splitOutside(field, "=");
    const [name, inner = ""] = splitOutside(target, ":");
    return { name, type: patternType(inner, false, scope), optional: isOptional || fallback !== undefined, default: literal(fallback ?? "") };
  });
}

/** @param {string} pattern @param {boolean} isOptional @param {Scope} scope @returns {Type} */
function patternType(pattern, isOptional, scope) {
  if (pattern.startsWith("{")) return recordType(destructuredFields(pattern, isOptional, scope));
  if (!pattern.startsWith("[") || isOptional) return { kind: "unknown" };
  return { kind: "tuple", of: splitOutside(pattern.slice(1), ",").map((item) => patternType(item, false, scope)) };
}

/** @param {Definition} definition */
function writtenParams({ source, doc, count }) {
  const bare = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source)?.[1];
  const written = bare ? [bare] : splitOutside(source.slice(source.indexOf("(") + 1), ",");
  // A compiler reads a parameter that has a default from `arguments`.
  const documented = /\barguments\b/.test(source) ? doc.params.map((it) => it.name).filter((name) => !name.includes(".")) : [];
  const all = [...written, ...documented.slice(written.length).map((name) => (written.length > 0 ? `${name} = undefined` : name))];
  return all.length > 0 ? all : ["x", "y", "z"].slice(0, count);
}

/** @param {Definition} definition @param {Scope} moduleScope @returns {Param[]} */
function paramsOf(definition, moduleScope) {
  const { source, doc } = definition;
  /** @type {Scope} */
  const scope = (name) => (doc.variables.includes(name) ? { kind: "unknown" } : moduleScope(name));
  const outer = doc.params.filter((it) => !it.name.includes("."));
  const all = writtenParams(definition);
  const names = all.map((text) => splitOutside(text, "=")[0].replace("...", ""));
  return all.flatMap((text, at) => {
    const [pattern, fallback] = splitOutside(text, "=");
    const isPattern = /^[[{]/.test(pattern);
    // The comment may have other names than the code, as it has for minified code.
    const isRenamed = outer.length >= all.length && (definition.isMinified || (!outer.some((it) => it.name === names[at]) && !names.includes(outer[at].name)));
    const own = isPattern || isRenamed ? outer[at] : outer.find((it) => it.name === names[at]);
    const name = /^[\w$]+$/.test(pattern) && !(isRenamed && definition.isMinified) ? pattern : (own?.name ?? (fallback === "{}" ? "options" : `arg${at + 1}`));
    const written = pattern.startsWith("{") ? destructuredFields(pattern, false, scope) : [];
    const fields = doc.params.filter((it) => it.name.startsWith(`${own?.name ?? name}.`) && it.name.split(".").length === 2).map((it) => {
      const key = it.name.split(".")[1];
      const twin = written.find((field) => field.name === key);
      const optional = it.optional || twin?.optional || fallback !== undefined;
      return { name: key, type: typeOf(it.type, scope), optional, default: twin?.default ?? literal(it.fallback ?? "") };
    });
    let optional = fallback !== undefined || own?.optional === true;
    let type = fields.length > 0 ? recordType(fields) : typeOf(own?.type ?? "", scope);
    const isBareObject = fields.length === 0 && /^object=?$/i.test(own?.type ?? "");
    if (isPattern && (isBareObject || type.kind === "unknown")) type = patternType(pattern, optional, scope);
    // Random keys are no options.
    else if (isBareObject && optional) type = { kind: "unsupported", name: "options" };
    if (pattern.startsWith("...")) {
      const item = type.kind === "list" && !own?.type.startsWith("...") ? (type.of?.[0] ?? type) : type;
      return at === 0 ? ["a", "b"].map((letter) => ({ name: letter, type: item })) : [];
    }
    const args = ["unknown", "unsupported", "json", "callback"].includes(type.kind) ? callOf(names[at].replace(/^[[{].*/s, name), source) : undefined;
    if (args || type.kind === "callback") {
      type = callbackType(name, args ?? []);
      // A test of its type that throws shows that it is required.
      optional ||= !own && isOptional(name, source.replace(/if\s*\(.*\)\s*\{?\s*throw\b/g, ""));
    }
    const exact = literal(fallback ?? "");
    return [{ name, type, optional, default: exact === undefined ? literal(own?.fallback ?? "") : exact, has_default: exact !== undefined || undefined }];
  });
}

module.exports = { callbackType, definitionOf, paramsOf };
