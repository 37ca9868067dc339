// The `cover` request: calls, and the features that each was the first to reach.
"use strict";

const path = require("node:path");

const { callEach, callerOf, replyOf } = require("./batches.js");
const { pointFrom, pointsOf, scripts, snapshot } = require("./blocks.js");
const { sourceOf } = require("./classes.js");
const { closureOf, layersOf } = require("./closures.js");
const { COVERS } = require("./errors.js");
const { homeOf, originalLine } = require("./files.js");
const { targetOf } = require("./targets.js");
const { closerOf, tokensOf } = require("./tokens.js");

/** The lines of minified code say nothing. */
const LONGEST_LINE = 1000;

/** @typedef {import("./blocks.js").Script} Script */
/** @typedef {{script: Script, lines: Map<number, number>}} Body The line in the file, for the first point of each line that runs. */
/** @typedef {{homes: string[], body?: Body, seen: Set<number>}} Subject */

/** @type {WeakMap<object, Subject>} */
const subjects = new WeakMap();
/** The last request whose calls a snapshot has cleared. */
let cleared = -1;

/** @param {Function} found */
function scriptOf(found) {
  return scripts.get(closureOf(found).place?.scriptId ?? "");
}

/** @param {Function} found @returns {Body | undefined} */
function bodyOf(found) {
  const [script, { place }, source] = [scriptOf(found), closureOf(found), sourceOf(found)];
  if (!script || !place) return undefined;
  const points = pointsOf(script);
  // V8 places a function at its parameters, and a class at those of its constructor.
  const offset = points.lineStarts[place.lineNumber] + place.columnNumber;
  const start = points.text.lastIndexOf(source, offset);
  if (start < 0 || start + source.length <= offset) return undefined;
  const tokens = tokensOf(source.slice(offset - start));
  if (tokens[0].text === "class") return undefined;
  let opener = closerOf(tokens, Number(tokens[0].text === "async")) + 1;
  if (tokens[opener]?.text === "=>") opener++;
  if (!tokens[opener]) return undefined;
  const end = tokens[opener].text === "{" ? offset + (tokens[closerOf(tokens, opener)]?.at ?? 0) : start + source.length;
  const first = pointFrom(points, offset + tokens[opener].at);
  const lines = new Map();
  for (let at = first; points.offsets[at] < end; at++) {
    const line = points.lines[at];
    if (at > first && line === points.lines[at - 1]) continue;
    const lineStart = points.lineStarts[line - 1];
    if (at === first && (points.lineStarts[line] ?? points.text.length) - lineStart > LONGEST_LINE) return undefined;
    lines.set(at, originalLine(script.file, line, points.offsets[at] - lineStart + 1));
  }
  return lines.size > 0 ? { script, lines } : undefined;
}

/** @param {{found: Function, home: string}} target @returns {Subject} */
function subjectOf({ found, home }) {
  const layers = layersOf(found).filter(scriptOf);
  // A module may export a function of another package.
  const homes = [home, ...layers.slice(0, 1).map((layer) => homeOf(scriptOf(layer)?.file))];
  const worker = layers.findLast((layer) => homes.includes(homeOf(scriptOf(layer)?.file)));
  return { homes, body: worker && bodyOf(worker), seen: new Set() };
}

/** FNV-1a, from a seed. @param {string} text @param {number} seed */
function hash(text, seed) {
  for (let at = 0; at < text.length; at++) seed = Math.imul(seed ^ text.charCodeAt(at), 16777619);
  return seed >>> 0;
}

/** What has run since the last snapshot. @param {Subject} subject */
function takeFeatures({ homes, body }) {
  /** @type {Set<number>} */
  const features = new Set();
  for (const [script, points] of snapshot((file) => homes.includes(homeOf(file)))) {
    const base = hash(path.relative(".", script.file), 2166136261) * 2 ** 20;
    for (const point of points) features.add((script === body?.script && body.lines.get(point)) || -1 - base - point);
  }
  return features;
}

/**
 * Gives each feature to the first row that reaches it. A snapshot costs far more than a call, so the rows are called
 * again by halves.
 * @param {number[]} features @param {number} count @param {(start: number, end: number) => Promise<Set<number>>} reachedBy
 */
async function shareOut(features, count, reachedBy) {
  /** @type {number[][]} */
  const reached = Array.from({ length: count }, () => []);
  /** @param {number[]} wanted @param {number} start @param {number} end @param {boolean} isSure these rows were seen to reach them */
  async function search(wanted, start, end, isSure) {
    if (wanted.length === 0) return;
    if (end - start === 1) {
      // What only a first call reaches, such as the filling of a cache, cannot be traced to its row.
      const again = isSure || start === 0 ? undefined : await reachedBy(start, end);
      for (const feature of wanted) reached[again?.has(feature) === false ? 0 : start].push(feature);
      return;
    }
    const middle = (start + end) >> 1;
    const early = await reachedBy(start, middle);
    await search(wanted.filter((feature) => early.has(feature)), start, middle, true);
    await search(wanted.filter((feature) => !early.has(feature)), middle, end, false);
  }
  if (count > 0) await search(features, 0, count, false);
  return reached;
}

/** @param {import("./batches.js").Calls & {fresh?: boolean, by_row?: boolean}} request @param {number} number of the request, among all */
async function cover({ op, id, rows, recipes, fresh, by_row: byRow = true }, number) {
  const target = targetOf(id);
  // A call may change its arguments.
  const texts = rows.map((row) => JSON.stringify(row));
  const call = async (/** @type {number} */ start, /** @type {number} */ end) => {
    const copies = texts.slice(start, end).map((text) => JSON.parse(text));
    return replyOf(await callEach(target, copies.length, callerOf(target, { op, rows: copies, recipes })));
  };
  if (!COVERS) return { ...(await call(0, rows.length)), reached: rows.map(() => []) };

  if (cleared !== number - 1) snapshot(() => false);
  cleared = number;
  const subject = subjects.get(target) ?? subjectOf(target);
  subjects.set(target, subject);
  const { body, seen } = subject;
  if (fresh) seen.clear();
  const outcome = await call(0, rows.length);
  const features = [...takeFeatures(subject)].filter((feature) => !seen.has(feature));
  for (const feature of features) seen.add(feature);
  const reached = byRow
    ? await shareOut(features, rows.length, (start, end) => call(start, end).then(() => takeFeatures(subject)))
    : rows.map((_, row) => (row === 0 ? features : []));
  const own = fresh && body ? { file: body.script.file, lines: [...new Set(body.lines.values())].sort((a, b) => a - b) } : undefined;
  return { ...outcome, reached, own };
}

module.exports = { cover };
