// Records the arguments with which a project's tests call its functions. It is loaded by `--require`, and stands alone.
// Test runners load and rewrite code in many ways, but V8 compiles it all. So this sets a breakpoint at the start of
// each function, and changes no code.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { threadId } = require("node:worker_threads");

const MOST_CALLS = 60;
const LONGEST_LINE = 2048;
/** A pause takes milliseconds, so a function is left alone for a while after this many that showed no new shape. */
const MOST_DULL_PAUSES = 25;
/** All functions are, when pauses have taken this much of a second. Tests have time limits. */
const MOST_MS_PER_SECOND = 400;
/** A call from the package itself counts as this many dull pauses, which leaves the time to the tests' own calls. */
const INNER_CALL_COST = 9;
const GROUP = "mumt";
const TEST_FILE = /(^|\/)(tests?|specs?|__\w+__)(\/|\.\w+$)|[._-](test|spec)\.\w+$/;
const PARAMS = String.raw`\(((?:[^()]|\((?:[^()]|\([^()]*\))*\)){0,2000})\)`;

// Tests may replace these with fakes.
const { readFileSync, writeFileSync } = fs;
const { setTimeout } = globalThis;
const { parse, stringify } = JSON;
const { hrtime, pid } = process;

/** @typedef {{line: string, types: string, shape: string}} Call */
/** @typedef {{name: string, container: string, symbol: string, params: string[], file: string, calls: Call[]}} Target */
/** @typedef {{lineNumber: number, columnNumber: number}} Location */
/** @typedef {{target: Target, location: object, args: string, lines: number[], dull: number, rests: number}} Site */

/**
 * Runs in the realm of the call, so it may use nothing else in this file. It runs no getter.
 * @this {any[]} the receiver, then the arguments
 */
function copyCall() {
  let room = 0;
  /** @param {any} value @returns {any} */
  function copy(value) {
    if ((room -= typeof value === "string" ? value.length + 1 : 1) < 0) throw new RangeError("too large");
    if (value === null || typeof value === "boolean" || (typeof value === "string" && !/\p{Surrogate}/u.test(value))) return value;
    if (typeof value === "bigint") return { $int: String(value) };
    if (Object.is(value, -0)) return { $float: "-0.0" };
    if (typeof value === "number") return Math.abs(value) < 2 ** 53 ? value : { $float: String(value) };
    const prototype = typeof value === "object" ? Object.getPrototypeOf(value) : undefined;
    const kind = prototype === null ? "Object" : prototype?.constructor?.name;
    if (kind === "Date" || kind === "ClockDate") {
      const text = Date.prototype.toISOString.call(value);
      if (/^(?!0000)\d{4}-/.test(text)) return { $datetime: [text, "UTC"] };
    }
    if (kind === "Buffer" && value.length < room) return { $bytes: value.toString("hex") };
    if (kind === "Set") return { $set: Array.from(value, copy) };
    if (kind === "Map") return { $map: Array.from(value, copy) };
    if (kind === "Array" || ArrayBuffer.isView(value)) return Array.from(value, copy);
    if (kind !== "Object") throw new TypeError("not a value");
    const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, it]) => it.enumerable && (it.get || it.value !== undefined));
    const pairs = fields.map(([key, field]) => [key, copy(field.value)]);
    return pairs.some(([key]) => key.startsWith("$")) ? { $map: pairs } : Object.fromEntries(pairs);
  }
  const [self, ...args] = this;
  const classes = [];
  for (let it = self; Object(it) === it; it = Object.getPrototypeOf(it)) {
    const kind = typeof it === "function" ? it : Object.getOwnPropertyDescriptor(it, "constructor")?.value;
    classes.push(String(kind?.name));
  }
  const copies = args.map((arg) => {
    room = 2000;
    try {
      return [copy(arg)];
    } catch {
      return [];
    }
  });
  return { classes, copies };
}

/** Types, rough lengths and classes of characters. @param {any} value @returns {string} */
function shapeOf(value) {
  const size = (/** @type {number} */ count) => Math.ceil(Math.log2(count + 1));
  if (typeof value === "string") return `"${value.replace(/[a-z]+/g, "a").replace(/[A-Z]+/g, "A").replace(/\d+/g, "0").replace(/[^\0-~]+/g, "é").slice(0, 24)}"`;
  if (typeof value === "number") return `${Math.sign(value)}${Number.isInteger(value) ? "i" : "f"}${size(size(Math.abs(value)))}`;
  if (Array.isArray(value)) return `[${size(value.length)} ${[...new Set(value.map(shapeOf))].sort().slice(0, 4)}]`;
  return value && typeof value === "object" ? `{${Object.entries(value).map(([key, item]) => `${key}:${shapeOf(item)}`)}}` : String(value);
}

/** Keeps a call, at the cost of the one most like the others. Says whether its shape is new. @param {Target} target @param {object} args */
function keep({ name, calls, file }, args) {
  const line = stringify({ name, args });
  if (Buffer.byteLength(line) > LONGEST_LINE || calls.some((it) => it.line === line)) return false;
  const shape = shapeOf(args);
  const call = { line, shape, types: [...new Set(shape)].sort().join("") };
  const isNew = calls.every((it) => it.shape !== shape);
  if (calls.push(call) > MOST_CALLS) {
    const crowds = calls.map((one) => calls.reduce((sum, it) => sum + MOST_CALLS * Number(it.shape === one.shape) + Number(it.types === one.types), 0));
    calls.splice(crowds.lastIndexOf(Math.max(...crowds)), 1);
  }
  if (!calls.includes(call)) return false;
  // At once, because runners kill their workers.
  writeFileSync(file, calls.map((it) => `${it.line}\n`).join(""));
  return isNew;
}

/** @type {Map<string, {folder: string, name?: string}>} */
const packages = new Map();

/** @param {string} folder @returns {{folder: string, name?: string}} */
function packageOf(folder) {
  let found = packages.get(folder);
  if (found) return found;
  let name;
  try {
    name = parse(readFileSync(path.join(folder, "package.json"), "utf8")).name;
  } catch {
    // It is not the root of a package.
  }
  const isRoot = name || folder === path.dirname(folder) || path.basename(folder) === "node_modules";
  packages.set(folder, (found = isRoot ? { folder, name } : packageOf(path.dirname(folder))));
  return found;
}

/** Tests often run the sources from which the container was built, so any file of its package will do. @param {string} file @param {Target} target */
function mayDefine(file, { container }) {
  const { folder, name } = packageOf(path.dirname(file));
  const isOwn = path.isAbsolute(container) ? folder === packageOf(path.dirname(container)).folder : `${container}/`.startsWith(`${name}/`);
  return file === container || (isOwn && !TEST_FILE.test(path.relative(folder, file)));
}

/** A pattern for the names under which a file may define the target. @param {Target} target @param {string} file @param {string} text */
function namesOf({ symbol, container }, file, text) {
  const escaped = (/** @type {string} */ name) => name.replace(/\W/g, "\\$&");
  const name = symbol.slice(symbol.lastIndexOf(".") + 1);
  const stem = path.basename(file.replace(/(\/index)?\.\w+$/, "")).replace(/[-_.]/g, "").toLowerCase();
  const isMain = path.isAbsolute(container) ? file === container : [path.basename(container).replace(/[-_.]/g, ""), "src", "lib"].includes(stem) || /\/index\.\w+$/.test(file);
  const isDefault = name === "default" ? isMain : stem === symbol.toLowerCase();
  const names = isDefault ? [escaped(name), "default", "exports", "__vi\\w+_default__"] : [escaped(name)];
  const any = `(?:${names.join("|")})`;
  const aliases = text.matchAll(new RegExp(String.raw`\b${any}\s*(?:[=:]|(?<=default))\s*([\w$]+)\s*(?:[;,}]|$)|\b([\w$]+) as ${any}\b`, "gm"));
  return `(?:${[...names, ...Array.from(aliases, (alias) => escaped(alias[1] ?? alias[2]))].join("|")})`;
}

/** Each place where the text seems to define the target. @param {Target} target @param {string} file @param {string} text */
function* definitionsOf(target, file, text) {
  const name = String.raw`(?<![\w$])${namesOf(target, file, text)}(?![\w$])`;
  const constructor = String.raw`(?:class\s+${name}|${name}\s*=\s*class\b)(?:(?!\bclass\s+[\w$]+\s*(?:\{|extends))[^])*?\bconstructor`;
  const assigned = String.raw`${name}["'\]]*\s*(?:(?:[=:]|(?<=default\s))\s*(?:async\s*)?(?:function\b[\s*]*[\w$]*)?)?`;
  const definition = new RegExp(String.raw`(?:${constructor}|${assigned})\s*(?:${PARAMS}\s*(?=(=>)|\{)|(?<=[=:]\s*|default\s+)([\w$]+)\s*(?==>))`, "g");
  const given = target.params.filter((it) => it !== "self");
  // Compilers add digits and marks to a name.
  const plain = (/** @type {string} */ it) => it.replace(/[\d_$]/g, "");
  for (const match of text.matchAll(definition)) {
    const list = (match[3] ?? match[1]).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "").replace(/\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]|\([^()]*\)|"[^"]*"|'[^']*'/g, "#");
    const written = list.split(",").map((param) => param.split("=")[0].trim()).filter(Boolean);
    if (written.some((param, at) => /^[\w$]+$/.test(param) && plain(param) !== plain(given[at] ?? ""))) continue;
    const isArrow = Boolean(match[2] ?? match[3]);
    // An arrow function has no `arguments`, and what it takes apart is lost.
    const args = isArrow ? `[undefined, ${written.map((param) => (param.includes("#") ? "undefined" : param))}]` : "[(() => { try { return this; } catch {} })(), ...arguments]";
    const end = match.index + match[0].length;
    yield { args, start: match.index, body: isArrow ? end + text.slice(end + 2).search(/\S/) + 2 : end };
  }
}

/** @param {Target[]} targets */
function record(targets) {
  const session = new (require("node:inspector").Session)();
  session.connect();
  /** By breakpoint. Several targets may be one function. @type {Map<string, Site[]>} */
  const armed = new Map();
  /** The ids of the scripts that may define a target. @type {Set<string>} */
  const ownScripts = new Set();
  let [second, spent] = [0, 0];

  /** A session in the same thread answers at once. @param {string} method @param {object} [params] @returns {any} */
  function ask(method, params) {
    let reply;
    session.post(method, params, (_, result) => (reply = result));
    return reply;
  }

  /** @param {Site} site */
  function arm(site) {
    const shared = [...armed.values()].find(([other]) => stringify(other.location) === stringify(site.location));
    const id = shared ? undefined : ask("Debugger.setBreakpoint", { location: site.location })?.breakpointId;
    if (id) armed.set(id, [site]);
    else shared?.push(site);
  }

  /** @param {string} id @param {Site[]} sites */
  function rest(id, sites) {
    ask("Debugger.removeBreakpoint", { breakpointId: id });
    armed.delete(id);
    for (const site of sites) site.dull = 0;
    setTimeout(() => sites.forEach(arm), 10 * 2 ** Math.min(sites[0].rests++, 10)).unref();
  }

  /** @param {{scriptId: string, url: string, startLine: number, startColumn: number}} script */
  function onScript({ scriptId, url, startLine, startColumn }) {
    const file = url.startsWith("file:") ? fileURLToPath(url) : url;
    const wanted = path.isAbsolute(file) ? targets.filter((target) => mayDefine(file, target)) : [];
    if (wanted.length === 0) return;
    ownScripts.add(scriptId);
    const text = ask("Debugger.getScriptSource", { scriptId }).scriptSource;
    const locate = (/** @type {number} */ offset) => {
      const lines = text.slice(0, offset).split(/\r\n|[\n\r\u2028\u2029]/);
      return { scriptId, lineNumber: startLine + lines.length - 1, columnNumber: lines.at(-1).length + (lines.length === 1 ? startColumn : 0) };
    };
    for (const target of wanted) {
      for (const { args, start, body } of definitionsOf(target, file, text)) {
        const from = locate(body);
        const [first] = ask("Debugger.getPossibleBreakpoints", { start: from, restrictToFunction: true })?.locations ?? [];
        const location = first && { scriptId, lineNumber: first.lineNumber, columnNumber: first.columnNumber };
        if (location) arm({ target, location, args, lines: [locate(start).lineNumber, from.lineNumber], dull: 0, rests: 0 });
      }
    }
  }

  /** Says whether the call had a new shape. @param {Site} site @param {{callFrameId: string, functionLocation: Location}} frame */
  function recordCall({ target, args, lines }, { callFrameId, functionLocation }) {
    // What looked like a definition may have been in a comment.
    if (functionLocation.lineNumber < lines[0] || functionLocation.lineNumber > lines[1]) return false;
    const { result, exceptionDetails } = ask("Debugger.evaluateOnCallFrame", { callFrameId, expression: args, objectGroup: GROUP, silent: true });
    if (exceptionDetails) return false;
    const copied = ask("Runtime.callFunctionOn", { objectId: result.objectId, functionDeclaration: String(copyCall), returnByValue: true, silent: true });
    /** @type {{classes: string[], copies: any[][]}} */
    const { classes, copies } = copied.result.value;
    const isMethod = target.params[0] === "self";
    const owner = target.symbol.split(".").at(-2);
    const isOthers = (/** @type {Target} */ it) => classes.some((kind) => it.symbol === `${kind}.${target.symbol}`);
    if (isMethod ? !classes.some((kind) => kind.replace(/^_/, "") === owner) : targets.some(isOthers)) return false;
    const named = target.params.slice(Number(isMethod)).flatMap((name, at) => (copies[at] ?? []).map((value) => [name, value]));
    return named.length > 0 && keep(target, Object.fromEntries(named));
  }

  /** @param {{hitBreakpoints?: string[], callFrames: any[]}} pause */
  function onPause({ hitBreakpoints = [], callFrames }) {
    const start = hrtime();
    if (start[0] !== second) [second, spent] = [start[0], 0];
    const isInner = ownScripts.has(callFrames[1]?.location.scriptId);
    for (const id of hitBreakpoints) {
      const sites = armed.get(id) ?? [];
      for (const site of sites) {
        const isNew = quietly(() => recordCall(site, callFrames[0]));
        site.dull = isInner ? site.dull + INNER_CALL_COST : isNew ? 0 : site.dull + 1;
      }
      if (sites.length > 0 && (spent > MOST_MS_PER_SECOND || sites.every((site) => site.dull >= MOST_DULL_PAUSES))) rest(id, sites);
    }
    ask("Runtime.releaseObjectGroup", { objectGroup: GROUP });
    const [seconds, nanoseconds] = hrtime(start);
    // V8's own share, which cannot be timed from here, is about as much again.
    spent += 2 * (1000 * seconds + nanoseconds / 1e6);
  }

  session.on("Debugger.scriptParsed", ({ params }) => quietly(() => onScript(params)));
  session.on("Debugger.paused", ({ params }) => {
    quietly(() => onPause(params));
    ask("Debugger.resume");
  });
  ask("Debugger.enable", { maxScriptsCacheSize: 0 });
}

/** No fault of the recorder may reach the tests. @template T @param {() => T} run */
function quietly(run) {
  try {
    return run();
  } catch {
    return undefined;
  }
}

quietly(() => {
  const folder = process.env.MUMT_RECORD;
  if (!folder) return;
  /** @type {Target[]} */
  const listed = parse(readFileSync(path.join(folder, "targets.json"), "utf8"));
  const real = (/** @type {string} */ container) => (path.isAbsolute(container) && quietly(() => fs.realpathSync(container))) || container;
  record(listed.map((it, at) => ({ ...it, container: real(it.container), calls: [], file: path.join(folder, `${pid}-${threadId}-${at}.jsonl`) })));
});
