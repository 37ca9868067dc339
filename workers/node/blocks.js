// Which parts of a package's code have run, by V8's block coverage.
// V8 merges neighbouring blocks whose counts are equal, so its ranges differ from one snapshot to the next. They are
// therefore read at fixed points: the first token of each line, and each token at which a branch can start.
"use strict";

const { fileURLToPath } = require("node:url");

const { runningText } = require("./files.js");
const { ask } = require("./privates.js");
const { tokensOf } = require("./tokens.js");

const BRANCHES = new Set(["?", ":", "&&", "||", "??", ")", "{", "}", ";", "=>", "else"]);
const INERT = new Set(["(", ")", "[", "]", "{", "}", ";", ",", ".", "=>", "?", ":", "&&", "||", "??", "else", "try", "finally", "do"]);

/** @typedef {{text: string, offsets: number[], lines: number[], lineStarts: number[]}} Points Lines count from 1. */
/** @typedef {{file: string, points?: Points}} Script */

/** By V8's id. @type {Map<string, Script>} */
const scripts = new Map();

/** @param {Script} script @returns {Points} */
function pointsOf(script) {
  if (script.points) return script.points;
  const text = runningText(script.file);
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (end) => end.index + end[0].length)];
  /** @type {Points} */
  const points = { text, offsets: [], lines: [], lineStarts };
  let [line, mayBranch] = [1, true];
  for (const token of tokensOf(text)) {
    while (lineStarts[line] <= token.at) line++;
    if (!INERT.has(token.text) && (mayBranch || line !== points.lines.at(-1))) {
      points.offsets.push(token.at);
      points.lines.push(line);
      mayBranch = false;
    }
    mayBranch ||= BRANCHES.has(token.text);
  }
  return (script.points = points);
}

/** The position of the first point at or after `offset`. @param {Points} points @param {number} offset */
function pointFrom({ offsets }, offset) {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (offsets[middle] < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The points that have run since the last snapshot. @param {(file: string) => boolean} isWanted */
function snapshot(isWanted) {
  /** @type {Map<Script, number[]>} */
  const reached = new Map();
  for (const { scriptId, url, functions } of ask("Profiler.takePreciseCoverage", {}).result) {
    if (!/^(file:\/\/)?\//.test(url)) continue;
    let script = scripts.get(scriptId);
    if (!script) scripts.set(scriptId, (script = { file: url.startsWith("/") ? url : fileURLToPath(url) }));
    if (!isWanted(script.file)) continue;
    const points = pointsOf(script);
    const hasRun = new Uint8Array(points.offsets.length);
    // An outer range comes before those inside it.
    for (const { ranges } of functions) {
      for (const { startOffset, endOffset, count } of ranges) hasRun.fill(Number(count > 0), pointFrom(points, startOffset), pointFrom(points, endOffset));
    }
    const positions = [];
    for (let at = hasRun.indexOf(1); at >= 0; at = hasRun.indexOf(1, at + 1)) positions.push(at);
    reached.set(script, positions);
  }
  return reached;
}

module.exports = { pointFrom, pointsOf, scripts, snapshot };
