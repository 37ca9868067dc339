// mumt's Node worker: loads functions and answers batches of calls. See docs/workers.md.
/* global MODULES */
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { Module, createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const [REQUESTS, REPLIES] = [3, 4];
const NEEDS_IMPORT = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE", "ERR_PACKAGE_PATH_NOT_EXPORTED"];
/** The kinds of error that the engine throws as well as code. */
const ENGINE_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];
const requireHere = createRequire(path.resolve("spec.js"));

/** @type {Record<string, (module: {exports: any}, require: NodeJS.Require) => void>} */
// @ts-expect-error mumt declares this table of the worker's other files before this text.
const PARTS = MODULES;
/** @type {Map<string, {exports: any}>} */
const parts = new Map();

/** One of the worker's other files, which runs when it is first needed. @param {string} name */
function part(name) {
  let loaded = parts.get(name);
  if (!loaded) {
    parts.set(name, (loaded = { exports: {} }));
    PARTS[name](loaded, requireInPart);
  }
  return loaded.exports;
}

const requireInPart = Object.assign((/** @type {string} */ name) => (name.startsWith("./") ? part(name) : requireHere(name)), requireHere);

/** @type {typeof import("./values.js")} */
const { decode, encode } = part("./values.js");
/** @type {typeof import("./classes.js")} */
const { isClass, isObject, membersOf, sourceOf } = part("./classes.js");

/** @typedef {{call: (...args: any[]) => any, found: Function, home: string, rejects: string[], hasObjects: boolean}} Target */
/** @typedef {[kind: string, payload: Uint8Array]} Frame */
/** @typedef {{id: number, container: string, symbol: string, params: string[] | null, fixed: object,
 *   rejects: string[], bigint: boolean[], objects?: boolean}} LoadRequest */

/** @type {Map<number, Target>} */
const targets = new Map();

/** @type {{hasImported?: boolean, beforeImport?: () => void, usualRead?: typeof fs.readFileSync,
 *   variant?: {path: string}, isLoading?: boolean, isConfined?: boolean, endIfEffect?: (error: any) => void,
 *   originalLine?: (file: string, line: number, column: number) => number, compiledText?: (file: string) => string | undefined,
 *   onError?: (error: any) => void, covers: boolean, requests: number}} */
const state = { covers: process.env.MUMT_COVERS === "1", requests: 0 };

class LoadError extends Error {
  /** @param {string} message @param {{wanted?: string, known?: string[], help?: string}} details */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

/** The file of a stack's frame. @param {string | undefined} isUrl @param {string} name */
function fileOfFrame(isUrl, name) {
  return isUrl ? decodeURIComponent(name.split("?")[0]) : name;
}

/** @param {RegExpExecArray} frame */
function placeOf([, isUrl, name, line, column]) {
  const file = fileOfFrame(isUrl, name);
  return `${path.relative(".", file)}:${column && state.originalLine ? state.originalLine(file, Number(line), Number(column)) : line}`;
}

/** The folder of a file's package, or of its scope if it has one. It is empty for the project's own files. @param {string} [file] */
function homeOf(file = "") {
  return /^.*\/node_modules\/[^/]+\//.exec(file)?.[0] ?? "";
}

/** @param {string} file @param {string} home */
function isInHome(file, home) {
  return homeOf(file) === home;
}

/** The JavaScript that runs for a file, or nothing if there is no such file. @param {string} file */
function runningText(file) {
  try {
    return state.compiledText?.(file) ?? fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** Whether the code at a frame of a stack makes an error. @type {Map<string, boolean>} */
const errorMakers = new Map();

/** Whether the package's own code threw it, and not the engine, Node or another package. @param {any} error @param {string} home */
function isDeliberate(error, home) {
  if (!(error instanceof Error) || error.name === "AssertionError") return true;
  const [frame, isUrl, name, line, column] = /^ +at (?:.*? \()?(file:\/\/)?(.*?)(?::(\d+):(\d+))?\)?$/m.exec(String(error.stack)) ?? [];
  const mayBeEngines = ENGINE_ERRORS.some((kind) => error.constructor === kind);
  if (!frame) return !mayBeEngines;
  const file = fileOfFrame(isUrl, name);
  if (!path.isAbsolute(file) || !isInHome(file, home)) return false;
  if (mayBeEngines && !errorMakers.has(frame)) {
    const code = runningText(file).split("\n")[Number(line) - 1]?.slice(Number(column) - 1) ?? "";
    errorMakers.set(frame, /^(new\s+)?[\w$.]*Error\w*\s*\(/.test(code));
  }
  return !mayBeEngines || errorMakers.get(frame);
}

/** @param {any} error @param {{rejects: string[], home: string}} target */
function describe(error, { rejects, home } = { rejects: [], home: "" }) {
  const names = [error?.name, error?.code];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor?.name);
  const isError = typeof error?.message === "string";
  const rejected = names.some((name) => rejects.includes(name));
  const frames = rejected ? [] : String(error?.stack).matchAll(/(?:^|\(|at )(file:\/\/)?(\/.*?):(\d+)(?::(\d+)\)?)?$/gm);
  const frame = [...frames].find(([, , file]) => !file.includes("node_modules"));
  return {
    name: isError ? String(error.name === "Error" ? error.constructor.name : (error.name ?? "Error")) : "thrown",
    message: encode((isError ? error.message : require("node:util").inspect(error)).slice(0, 2000)),
    place: frame && placeOf(frame),
    rejected,
    // Reading a stack is slow, and a check may meet millions of rejections.
    is_deliberate: (rejected && !state.covers) || isDeliberate(error, home),
  };
}

/** @param {string} file */
function isTypeScript(file) {
  return /\.([cm]?ts|tsx)$/.test(file);
}

/** @param {string} name @param {string} importer @returns {Promise<any>} */
function importFrom(name, importer) {
  // `import` looks for a package from the file that it is written in.
  const host = /** @type {any} */ (new Module(importer));
  host._compile("module.exports = (name) => import(name)", `${importer}.cjs`);
  return host.exports(path.isAbsolute(name) ? pathToFileURL(name).href : name);
}

/** @param {string} container @returns {Promise<{exported: any, file?: string}>} */
async function importModule(container) {
  const isFile = fs.statSync(container, { throwIfNoEntry: false })?.isFile();
  const specifier = isFile ? path.resolve(container) : container;
  let file;
  if (isFile && isTypeScript(container)) {
    file = fs.realpathSync(specifier);
    return { exported: await part("./typescript.js").importTypeScript(file), file };
  }
  try {
    file = requireHere.resolve(specifier);
    // `require` can load an ES module too, but only `import` can be given a variant of one.
    const isModule = file.endsWith(".mjs") || (file.endsWith(".js") && /^\s*export\s/m.test(fs.readFileSync(file, "utf8")));
    if (state.beforeImport && isModule) throw Object.assign(new Error("an ES module"), { code: "ERR_REQUIRE_ESM" });
    return { exported: requireHere(file), file };
  } catch (error) {
    const { code } = /** @type {{code?: string}} */ (Object(error));
    if (NEEDS_IMPORT.includes(code ?? "")) {
      if (!state.hasImported) state.beforeImport?.();
      state.hasImported = true;
      return { exported: await importFrom(specifier, path.resolve("spec")), file };
    }
    if (file !== undefined || code !== "MODULE_NOT_FOUND") throw error;
    if (container in globalThis) return { exported: Reflect.get(globalThis, container) };
    throw new LoadError(`there is no file or package \`${container}\``, { wanted: container, known: fs.readdirSync(".") });
  }
}

/** A method or a getter of a class's instances, unless a static method has its name. @param {any} owner @param {string} name */
function instanceMember(owner, name) {
  if (typeof owner !== "function" || !owner.prototype || (membersOf(owner).has(name) && typeof owner[name] === "function")) return undefined;
  const member = membersOf(owner.prototype).get(name);
  return member?.get ?? (typeof member?.value === "function" ? member.value : undefined);
}

/**
 * @param {any} exported @param {{container: string, symbol: string}} request
 * @returns {{found: Function, owner: any, takesReceiver?: boolean}}
 */
function find(exported, { container, symbol }) {
  const names = symbol.split(".");
  let owner;
  let found = [exported, exported?.default].find((it) => it?.[names[0]] !== undefined);
  if (found === undefined) {
    // `module.exports = f` is the default export, and also answers to its own name.
    const only = [exported, exported?.default].find((it) => typeof it === "function");
    found = only && [only.name, "default"].includes(names[0]) ? { [names[0]]: only } : exported;
  }
  for (const [at, name] of names.entries()) {
    const member = at > 0 && at === names.length - 1 && instanceMember(found, name);
    if (member) return { found: member, owner: found, takesReceiver: true };
    if (found?.[name] === undefined) {
      const own = Object.getOwnPropertyNames(found ?? {});
      const members = at > 0 && isClass(found) ? [...own, ...membersOf(found.prototype).keys()] : undefined;
      const known = members ?? (typeof found === "function" ? ["default", ...Object.keys(found)] : own);
      throw new LoadError(`\`${container}\` exports no \`${symbol}\``, { wanted: name, known });
    }
    [owner, found] = [found, found[name]];
  }
  if (typeof found !== "function") throw new LoadError(`\`${symbol}\` is not a function: its type is ${typeof found}`);
  return { found, owner };
}

/** Whether a function's source tests for the absence of a parameter. @param {string} name @param {string} source */
function isOptional(name, source) {
  const word = `(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`;
  return new RegExp(`(?:typeof\\s+|!|if\\s*\\(\\s*)${word}|${word}\\s*(?:\\|\\||&&|\\?|[!=]==?\\s*(?:undefined|null|void))`).test(source);
}

/**
 * JavaScript takes any number of arguments, so this refuses only what the source shows to be a mistake.
 * @param {Function} found @param {number} given @param {string} symbol
 */
function checkCount(found, given, symbol) {
  const source = sourceOf(found);
  const list = /^(?:async\s+)?(?:([\w$]+)\s*=>|[^(=]*\(([\w$\s,]*)\))/.exec(source);
  if (!list || given === found.length || /\barguments\b|\[native code\]/.test(source)) return;
  const names = (list[1] ?? list[2]).match(/[\w$]+/g) ?? [];
  if (given < found.length && names.slice(given).every((name) => isOptional(name, source))) return;
  const message = `the spec gives ${given} parameter${given === 1 ? "" : "s"}, but \`${symbol}(${names.join(", ")})\` takes ${found.length}`;
  throw new LoadError(message);
}

/** @param {any} value @returns {any} */
function withBigInts(value) {
  if (Array.isArray(value)) return value.map(withBigInts);
  if (value?.constructor === Object && !isObject(value)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, withBigInts(v)]));
  return Number.isInteger(value) ? BigInt(value) : value;
}

/** @param {Function} found @param {any} owner @param {LoadRequest} request @returns {Target["call"]} */
function adapt(found, owner, { params, fixed, bigint }) {
  const hasFixed = Object.keys(fixed).length > 0;
  if (params && !hasFixed && !bigint.includes(true)) return found.bind(owner);
  return (...args) => {
    const named = !params && args.at(-1)?.["**"] ? args.pop()["**"] : undefined;
    args = args.map((arg, at) => ((bigint[at] ?? bigint[0]) ? withBigInts(arg) : arg));
    // Keyword arguments are a last options object.
    if (hasFixed || named) args.push({ ...structuredClone(fixed), ...named });
    return found.apply(owner, args);
  };
}

/** @param {string} file */
function isUsers(file) {
  return path.isAbsolute(file) && !file.includes("node_modules");
}

/** @param {string} file @param {Function} found @returns {string[]} */
function sourcesOf(file, found) {
  if (isTypeScript(file)) return part("./typescript.js").sourcesOf(file, found);
  const required = (requireHere.cache[file]?.children ?? []).map((child) => child.filename);
  return [file, ...required.filter(isUsers).sort()];
}

/** @param {LoadRequest} request */
async function load(request) {
  const { exported, file } = await importModule(request.container);
  const { found, owner, takesReceiver } = find(exported, request);
  const constructs = !takesReceiver && isClass(found);
  let callable = found;
  if (constructs) {
    callable = (/** @type {any[]} */ ...args) => Reflect.construct(found, args);
  } else if (takesReceiver) {
    callable = Function.prototype.call.bind(found);
  } else if (request.params && file && isUsers(file) && !isTypeScript(file) && Object.keys(request.fixed).length === 0) {
    // A library's function that the file only passes on may have optional parameters of any style.
    const isOwn = fs.readFileSync(file, "utf8").includes(sourceOf(found));
    if (isOwn) checkCount(found, request.params.length, request.symbol);
  }
  const call = adapt(callable, owner, request);
  targets.set(request.id, { call, found, home: homeOf(file), rejects: request.rejects, hasObjects: request.objects ?? false });
  const calling = { is_property: String(found.name).startsWith("get "), is_async: found.constructor?.name === "AsyncFunction" };
  return { sources: file ? sourcesOf(file, takesReceiver ? owner : found) : [], is_class: constructs || undefined, ...calling };
}

/** @type {Record<string, (request: any, worker: any) => Promise<object>>} */
const handlers = { load };
const helpers = { LoadError, NEEDS_IMPORT, PARTS, callRows, find, handlers, homeOf, importFrom, importModule, isInHome, isOptional, isTypeScript, runningText, state, targets };
parts.set("./worker.js", { exports: (module.exports = helpers) });
/** @typedef {typeof helpers} Helpers */

/** @param {string} code files joined by NUL. Each but the last is a part, named in its first line. The last exports the handler. */
function extend(code) {
  const files = code.split("\0");
  const compile = (/** @type {string} */ text) => /** @type {any} */ (new Function("module", "require", `${text}; return module.exports`));
  for (const text of files.slice(0, -1)) PARTS[/^\/\/ part: (\S+)/.exec(text)?.[1] ?? ""] ??= compile(text);
  return compile(files[files.length - 1])({}, requireInPart);
}

/** @param {{op: string, code: string, container: string}} request */
async function answerRequest(request) {
  state.isLoading = true;
  try {
    // What few runs need is sent along when one does, so that the others start sooner.
    handlers[request.op] ??= extend(request.code);
    return await handlers[request.op](request, helpers);
  } catch (error) {
    if (error instanceof LoadError) return { error: error.message, ...error.details };
    const { name, message, place } = describe(error);
    return {
      error: `loading \`${request.container}\` failed${place ? ` at ${place}` : ""}: ${name}: ${message.split("\nRequire stack")[0]}`,
      // Code that parses JSON as it loads may throw one too.
      cause: name === "SyntaxError" && !/\bJSON\b/.test(message) ? "malformed" : undefined,
    };
  } finally {
    state.isLoading = false;
  }
}

/** @param {object} reply @returns {Frame} */
function asJson(reply) {
  return ["J", Buffer.from(JSON.stringify(reply))];
}

/** @type {(error: Error) => void} */
let abandon = () => {};
// With nothing left to run, Node would exit in silence while a call is still awaited.
process.on("beforeExit", () => setImmediate(abandon, new Error("the promise can never settle")));

/** @typedef {{numbers: Float64Array, others: Map<number, any>, errors: any[]}} Outcomes */

/** @param {Target} target @param {number} count @param {(row: number) => any} call @returns {Promise<Outcomes>} */
async function callEach(target, count, call) {
  const numbers = new Float64Array(count);
  /** @type {Map<number, any>} */
  const others = new Map();
  const errors = [];
  for (let row = 0; row < count; row++) {
    try {
      let result = call(row);
      if (typeof result?.then === "function") {
        const promise = result;
        result = await new Promise((resolve, reject) => promise.then(resolve, (abandon = reject)));
      }
      if (typeof result === "number") numbers[row] = result;
      else if (typeof result !== "string" && typeof result !== "boolean" && target.hasObjects) others.set(row, part("./objects.js").encodeResult(result));
      else others.set(row, encode(result));
    } catch (error) {
      if (parts.has("./operations.js") && error instanceof part("./operations.js").Lacking) {
        errors.push([row, { lacks: true, name: "TypeError", message: Object(error).message }]);
        continue;
      }
      const described = describe(error, target);
      if (!described.rejected) state.onError?.(error);
      if (!described.rejected) state.endIfEffect?.(error);
      errors.push([row, described]);
    }
  }
  return { numbers, others, errors };
}

/** @param {Outcomes} outcomes */
function replyOf({ numbers, others, errors }) {
  return { results: Array.from(numbers, (x, row) => (others.has(row) ? others.get(row) : encode(x))), errors };
}

/** @param {Target} target @param {number} count @param {(row: number) => any} call @returns {Promise<Frame>} */
async function answer(target, count, call) {
  const outcomes = await callEach(target, count, call);
  const areNumbers = outcomes.others.size === 0 && outcomes.errors.length === 0;
  return areNumbers ? ["n", new Uint8Array(outcomes.numbers.buffer)] : asJson(replyOf(outcomes));
}

/** It uses up `rows`, which are still JSON. @param {Target} target @param {any[][]} rows @param {boolean} [hasRecipes] */
async function callRows(target, rows, hasRecipes) {
  const { call } = target;
  const callRow = (/** @type {number} */ row) => (hasRecipes ? part("./recipes.js").callWithRecipes(call, rows[row]) : call(...decode(rows[row])));
  return replyOf(await callEach(target, rows.length, callRow));
}

/** @param {Buffer} payload */
function answerColumns(payload) {
  const [id, count, width] = [0, 4, 8].map((offset) => payload.readUInt32LE(offset));
  const start = payload.length - 8 * count * width;
  const [a, b, c, ...rest] = Array.from({ length: width }, (_, at) => {
    const offset = start + 8 * count * at;
    if (payload[12 + at] === "d".charCodeAt(0)) return new Float64Array(payload.buffer, offset, count);
    const halves = new Int32Array(payload.buffer, offset, 2 * count);
    return new Float64Array(count).map((_, row) => halves[2 * row + 1] * 2 ** 32 + (halves[2 * row] >>> 0));
  });
  const target = /** @type {Target} */ (targets.get(id));
  const { call } = target;
  /** @type {((row: number) => any)[]} */
  const callers = [
    (row) => call(a[row]),
    (row) => call(a[row], b[row]),
    (row) => call(a[row], b[row], c[row]),
    (row) => call(a[row], b[row], c[row], ...rest.map((column) => column[row])),
  ];
  return answer(target, count, callers[Math.min(width, 4) - 1]);
}

/** @param {Buffer} payload */
async function answerJson(payload) {
  const text = payload.toString();
  const request = JSON.parse(text);
  const hasRecipes = request.op === "do" || request.recipes;
  if (!hasRecipes && request.op !== "cover" && text.includes('{"$')) decode(request);
  if (request.op !== "call" && request.op !== "do") return asJson(await answerRequest(request));
  const target = /** @type {Target} */ (targets.get(request.id));
  const { call } = target;
  const { rows } = request;
  if (!hasRecipes) return answer(target, rows.length, (row) => call(...rows[row]));
  /** @type {typeof import("./recipes.js")} */
  const { build, callWithRecipes } = part("./recipes.js");
  return answer(target, rows.length, request.op === "do" ? (row) => build(rows[row][0]) : (row) => callWithRecipes(call, rows[row]));
}

/** @param {number} length */
function read(length) {
  const buffer = Buffer.allocUnsafeSlow(length);
  for (let done = 0; done < length; ) {
    const got = fs.readSync(REQUESTS, buffer, done, length - done, null);
    if (got === 0) process.exit(0);
    done += got;
  }
  return buffer;
}

async function serve() {
  for (;;) {
    const header = read(5);
    state.requests++;
    const respond = header[4] === "B".charCodeAt(0) ? answerColumns : answerJson;
    const [kind, payload] = await respond(read(header.readUInt32LE(0)));
    header.writeUInt32LE(payload.length, 0);
    header.write(kind, 4);
    const frame = Buffer.concat([header, payload]);
    for (let done = 0; done < frame.length; ) done += fs.writeSync(REPLIES, frame, done);
  }
}

// A module's test for being the main one reads this, and needs a file that exists.
process.argv[1] = process.execPath;
if (state.covers) {
  // V8 counts blocks only in code that it compiles after this.
  const { ask } = part("./privates.js");
  ask("Profiler.enable", {});
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}
serve();
