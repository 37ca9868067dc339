// Adds to signatures what the author says of inputs. A document that cannot be read only says less.
"use strict";

const { codeBlocksIn, documentsOf, examplesIn } = require("./documents.js");
const { callsIn } = require("./examples.js");
const { docAtEndOf } = require("./jsdoc.js");
const { valueOfCode } = require("./literals.js");
const { callbackType } = require("./parameters.js");
const { describedParams, narrowed, quotedIn, raisedIn } = require("./prose.js");
const { vocabularyOf } = require("./vocabulary.js");

const MOST_EXAMPLES = 24;

/** @typedef {import("./documents.js").Documents} Documents */
/** @typedef {import("./signatures.js").Signature} Signature */
/** @typedef {{found: Function, self: any, comments: string[]}} Origin `self` has the members of the function's `this`. */

/** @template T @param {() => T} read */
function ifPossible(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @param {string | undefined} file @param {string[]} declarations @returns {Documents} */
function readDocuments(file, declarations) {
  return ifPossible(() => documentsOf(file, declarations)) ?? documentsOf(undefined, []);
}

/** The comments on a function outside the running code. @param {Documents} documents @param {string} name @param {Function} found */
function docsElsewhere({ comments }, name, found) {
  const all = comments.get(name) ?? (name === "default" ? comments.get(found.name) : undefined) ?? [];
  const isDeclared = (/** @type {{file: string}} */ { file }) => /\.d\.[cm]?ts$/.test(file);
  // Two source files may each have a function of this name.
  const isAmbiguous = new Set(all.filter((it) => !isDeclared(it)).map((it) => it.file)).size > 1;
  return all.filter((it) => !isAmbiguous || isDeclared(it)).map((it) => docAtEndOf(it.text));
}

/** @param {Signature} signature */
function argumentsOf({ params, role }) {
  return params.slice(Number(role === "method" || role === "property"));
}

/** @param {Signature} signature @param {Record<string, any>} args @param {string} source */
function addExample(signature, args, source) {
  const examples = (signature.examples ??= []);
  const isNew = examples.every((it) => JSON.stringify(it.args) !== JSON.stringify(args));
  if (isNew && examples.length < MOST_EXAMPLES) examples.push({ args, source });
}

/** @param {import("./examples.js").Call} call @param {string} source */
function learnFromCall({ signature, args }, source) {
  const values = argumentsOf(signature).slice(0, args.length).flatMap((param, at) => {
    const { code, callback, class: name } = args[at];
    if (name) param.type = { kind: "object", name };
    if (callback && param.type.kind !== "callback") param.type = callbackType(param.name, callback);
    const value = code && valueOfCode(code);
    return value === undefined ? [] : [[param.name, value]];
  });
  if (values.length > 0) addExample(signature, Object.fromEntries(values), source);
}

/** @param {Signature} signature @param {string} comment */
function learnFromProse(signature, comment) {
  const [params, described] = [argumentsOf(signature), describedParams(comment)];
  for (const [at, { name, text }] of described.entries()) {
    const param = params.find((it) => it.name === name) ?? (described.some((it) => it.name === params[at]?.name) ? undefined : params[at]);
    if (!param) continue;
    param.type = narrowed(param.type, text);
    const { kind } = param.type.kind === "optional" ? (param.type.of?.[0] ?? param.type) : param.type;
    if (["text", "unknown", "json"].includes(kind)) for (const value of quotedIn(text)) addExample(signature, { [param.name]: value }, "docs");
  }
  const raises = new Set([...(signature.raises ?? []), ...raisedIn(comment)]);
  if (raises.size > 0) signature.raises = [...raises];
}

/** Examples, ranges and errors. @param {Map<Signature, Origin>} origins @param {Documents} documents */
function harvest(origins, { name: packageName, file, readme }) {
  const functions = new Map([...origins.keys()].map((it) => [it.name, it]));
  // Examples call a default export by its own name, or by the package's.
  for (const [signature, { found }] of origins) {
    const aliases = signature.name === "default" ? [found.name, packageName.replace(/^.*\//, "").replace(/-(.)/g, (_, letter) => letter.toUpperCase())] : [];
    for (const alias of aliases) if (!functions.has(alias)) functions.set(alias, signature);
  }
  /** @param {string[]} blocks @param {string} source */
  function callsOf(blocks, source) {
    const scope = { functions, packageName, file, names: new Map() };
    return blocks.flatMap((block) => ifPossible(() => callsIn(block, scope)) ?? []).map((call) => ({ call, source }));
  }
  const documented = [...origins].flatMap(([signature, { comments }]) =>
    comments.flatMap((comment) => callsOf(examplesIn(comment), "docs")).map((it) => ({ ...it, isOwn: it.call.signature === signature })),
  );
  // Those in a function's own comment come first, as there may not be room for all.
  const calls = [...documented.filter((it) => it.isOwn), ...callsOf(codeBlocksIn(readme), "readme"), ...documented.filter((it) => !it.isOwn)];
  for (const { call, source } of calls) learnFromCall(call, source);
  for (const [signature, { comments }] of origins) for (const comment of comments) learnFromProse(signature, comment);
}

/** @param {Signature} signature @param {Origin | undefined} origin */
function withVocabulary(signature, origin) {
  return { ...signature, ...(origin && ifPossible(() => vocabularyOf(origin.found, origin.self))) };
}

module.exports = { docsElsewhere, harvest, ifPossible, readDocuments, withVocabulary };
