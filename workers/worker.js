// mumt's Node worker: loads functions and answers batches of calls. See docs/workers.md.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const [REQUESTS, REPLIES] = [3, 4];
const DEEPEST = 100;
const MOST_ITEMS = 5_000_000;
const requireHere = createRequire(path.resolve("spec.js"));

/** @typedef {{call: (...args: any[]) => any, rejects: string[]}} Target */
/** @typedef {[kind: string, payload: Uint8Array]} Frame */
/** @typedef {{id: number, container: string, symbol: string, params: string[] | null, fixed: object,
 *   rejects: string[], bigint: boolean[]}} LoadRequest */

/** @type {Map<number, Target>} */
const targets = new Map();

/** @type {{hasImported?: boolean, beforeImport?: () => void, usualRead?: typeof fs.readFileSync,
 *   isLoading?: boolean, isRefusal?: (error: any) => boolean, onRefusal?: (error: any) => void}} */
const state = {};

class LoadError extends Error {
  /** @param {string} message @param {{wanted?: string, known?: string[], help?: string}} details */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

class UnsupportedResult extends Error {}

/** @type {Record<string, (content: any) => any>} */
const DECODERS = {
  $int: BigInt,
  $float: (text) => Number(text.replace("inf", "Infinity")),
  $bytes: (digits) => Buffer.from(digits, "hex"),
  // JavaScript has no decimals, and its libraries for them all read text.
  $decimal: String,
  $fraction: (text) => text.split("/").map(Number).reduce((/** @type {number} */ a, /** @type {number} */ b) => a / b),
  $date: (text) => new Date(text),
  $array: ([, items]) => items,
  $set: (items) => new Set(items),
  $map: (pairs) =>
    pairs.every((/** @type {any[]} */ [key]) => typeof key === "string") ? Object.fromEntries(pairs) : new Map(pairs),
};

/** @param {string} _key @param {any} value */
function decode(_key, value) {
  const keys = value !== null && typeof value === "object" && !Array.isArray(value) ? Object.keys(value) : [];
  return keys.length === 1 && Object.hasOwn(DECODERS, keys[0]) ? DECODERS[keys[0]](value[keys[0]]) : value;
}

/**
 * A copy of a result that JSON can carry.
 * @param {any} value @param {number} depth @returns {any}
 */
function encode(value, depth = 0) {
  switch (typeof value) {
    case "number": {
      if (Object.is(value, -0)) return { $float: "-0.0" };
      const survives = Number.isSafeInteger(value) || (Number.isFinite(value) && !Number.isInteger(value));
      return survives ? value : { $float: String(value) };
    }
    case "bigint":
      return { $int: String(value) };
    case "string":
      // UTF-8 has no lone surrogates.
      return value.replace(/\p{Surrogate}/gu, "\ufffd");
    case "boolean":
      return value;
    case "undefined":
      return null;
    case "object":
      return value === null ? null : encodeObject(value, depth + 1);
    default:
      throw new UnsupportedResult(`a ${typeof value} cannot be compared`);
  }
}

/** @param {any} value @param {number} depth @returns {any} */
function encodeObject(value, depth) {
  if (depth > DEEPEST) throw new UnsupportedResult(`the result is nested too deeply: the limit is ${DEEPEST} levels`);
  if (Buffer.isBuffer(value)) return { $bytes: value.toString("hex") };
  if (value instanceof ArrayBuffer) return encodeObject(Buffer.from(value), depth);
  if (value instanceof Set) return { $set: encodeItems(value, depth) };
  if (value instanceof Map) return { $map: encodeItems(value, depth) };
  if (value instanceof Date && value.getTime() % 864e5 === 0 && /^\d{4}-/.test(value.toISOString())) {
    return { $date: value.toISOString().slice(0, 10) };
  }
  if (value instanceof String) return encode(String(value));
  if (Symbol.iterator in value && (ArrayBuffer.isView(value) || typeof value.toJSON !== "function")) {
    return encodeItems(value, depth);
  }
  if (typeof value.toJSON === "function") return encode(value.toJSON(), depth);
  const fields = Object.entries(value).filter(([, item]) => typeof item !== "function");
  if (fields.length === 0 && typeof value.toString === "function" && !String(value).startsWith("[object ")) {
    return encode(value instanceof Number || value instanceof Boolean ? value.valueOf() : String(value));
  }
  if (fields.some(([key]) => key.startsWith("$"))) return { $map: encodeItems(fields, depth) };
  return Object.fromEntries(fields.map(([key, item]) => [encode(key), encode(item, depth)]));
}

/** @param {Iterable<any>} items @param {number} depth */
function encodeItems(items, depth) {
  const encoded = [];
  for (const item of items) {
    if (encoded.push(encode(item, depth)) > MOST_ITEMS) {
      throw new UnsupportedResult(`the result is too large: the limit is ${MOST_ITEMS} items`);
    }
  }
  return encoded;
}

/** @param {any} error @param {string[]} rejects */
function describe(error, rejects = []) {
  const names = [error?.name, error?.code];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor?.name);
  const isError = typeof error?.message === "string";
  const rejected = names.some((name) => rejects.includes(name));
  const frames = rejected ? [] : String(error?.stack).matchAll(/(?:^|\(|at )(file:\/\/)?(\/.*?):(\d+)(?::\d+\)?)?$/gm);
  const frame = [...frames].find(([, , file]) => !file.includes("node_modules"));
  return {
    name: isError ? String(error.name === "Error" ? error.constructor.name : (error.name ?? "Error")) : "thrown",
    message: encode((isError ? error.message : require("node:util").inspect(error)).slice(0, 2000)),
    place: frame && `${path.relative(".", frame[1] ? decodeURIComponent(frame[2]) : frame[2])}:${frame[3]}`,
    rejected,
  };
}

/** @param {string} container @returns {Promise<{exported: any, file?: string}>} */
async function importModule(container) {
  const isFile = fs.statSync(container, { throwIfNoEntry: false })?.isFile();
  const specifier = isFile ? path.resolve(container) : container;
  let file;
  try {
    file = requireHere.resolve(specifier);
    // `require` can load an ES module too, but only `import` can be given a variant of one.
    const isModule = file.endsWith(".mjs") || (file.endsWith(".js") && /^\s*export\s/m.test(fs.readFileSync(file, "utf8")));
    if (state.beforeImport && isModule) throw Object.assign(new Error("an ES module"), { code: "ERR_REQUIRE_ESM" });
    return { exported: requireHere(file), file };
  } catch (error) {
    const { code } = /** @type {{code?: string}} */ (Object(error));
    if (["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE", "ERR_PACKAGE_PATH_NOT_EXPORTED"].includes(code ?? "")) {
      if (!state.hasImported) state.beforeImport?.();
      state.hasImported = true;
      return { exported: await import(isFile ? pathToFileURL(specifier).href : specifier), file };
    }
    if (file !== undefined || code !== "MODULE_NOT_FOUND") throw error;
    if (container in globalThis) return { exported: Reflect.get(globalThis, container) };
    throw new LoadError(`there is no file or package \`${container}\``, { wanted: container, known: fs.readdirSync(".") });
  }
}

/** @param {any} exported @param {{container: string, symbol: string}} request @returns {{found: Function, owner: any}} */
function find(exported, { container, symbol }) {
  const names = symbol.split(".");
  let owner;
  let found = [exported, exported?.default].find((it) => it?.[names[0]] !== undefined);
  if (found === undefined) {
    // `module.exports = f` is the default export, and also answers to its own name.
    const only = [exported, exported?.default].find((it) => typeof it === "function");
    found = only && [only.name, "default"].includes(names[0]) ? { [names[0]]: only } : exported;
  }
  for (const name of names) {
    if (found?.[name] === undefined) {
      const known = typeof found === "function" ? ["default", ...Object.keys(found)] : Object.getOwnPropertyNames(found ?? {});
      throw new LoadError(`\`${container}\` exports no \`${symbol}\``, { wanted: name, known });
    }
    [owner, found] = [found, found[name]];
  }
  if (typeof found !== "function") throw new LoadError(`\`${symbol}\` is not a function: its type is ${typeof found}`);
  return { found, owner };
}

/**
 * JavaScript takes any number of arguments, so this refuses only what the source shows to be a mistake.
 * @param {Function} found @param {number} given @param {string} symbol
 */
function checkCount(found, given, symbol) {
  const source = Function.prototype.toString.call(found);
  const list = /^(?:async\s+)?(?:([\w$]+)\s*=>|[^(=]*\(([\w$\s,]*)\))/.exec(source);
  if (!list || given === found.length || /\barguments\b|\[native code\]/.test(source)) return;
  const names = (list[1] ?? list[2]).match(/[\w$]+/g) ?? [];
  const isOptional = (/** @type {string} */ name) => {
    const word = `(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`;
    return new RegExp(`(?:typeof\\s+|!|if\\s*\\(\\s*)${word}|${word}\\s*(?:\\|\\||&&|\\?|[!=]==?\\s*(?:undefined|null|void))`).test(source);
  };
  if (given < found.length && names.slice(given).every(isOptional)) return;
  const message = `the spec gives ${given} parameter${given === 1 ? "" : "s"}, but \`${symbol}(${names.join(", ")})\` takes ${found.length}`;
  throw new LoadError(message);
}

/** @param {any} value @returns {any} */
function withBigInts(value) {
  if (Array.isArray(value)) return value.map(withBigInts);
  if (value?.constructor === Object) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, withBigInts(v)]));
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

/** @param {LoadRequest} request */
async function load(request) {
  const { exported, file } = await importModule(request.container);
  const { found, owner } = find(exported, request);
  const isUsers = (/** @type {string} */ name) => path.isAbsolute(name) && !name.includes("node_modules");
  if (request.params && file && isUsers(file) && Object.keys(request.fixed).length === 0) {
    // A library's function that the file only passes on may have optional parameters of any style.
    const isOwn = fs.readFileSync(file, "utf8").includes(Function.prototype.toString.call(found));
    if (isOwn) checkCount(found, request.params.length, request.symbol);
  }
  targets.set(request.id, { call: adapt(found, owner, request), rejects: request.rejects });
  const required = (requireHere.cache[file ?? ""]?.children ?? []).map((child) => child.filename);
  return { sources: file ? [file, ...required.filter(isUsers).sort()] : [] };
}

/** @type {Record<string, (request: any, worker: any) => Promise<object>>} */
const handlers = { load };
const helpers = { importModule, find, state, handlers };
/** @typedef {typeof helpers} Helpers */

/** @param {{op: string, code: string, container: string}} request */
async function answerRequest(request) {
  state.isLoading = true;
  try {
    // What few runs need is sent along when one does, so that the others start sooner.
    handlers[request.op] ??= new Function("module", "require", `${request.code}; return module.exports`)({}, requireHere);
    return await handlers[request.op](request, helpers);
  } catch (error) {
    if (error instanceof LoadError) return { error: error.message, ...error.details };
    const { name, message, place } = describe(error);
    const cause = message.split("\nRequire stack")[0];
    return { error: `loading \`${request.container}\` failed${place ? ` at ${place}` : ""}: ${name}: ${cause}`, was_blocked: state.isRefusal?.(error), cause: name === "SyntaxError" ? "malformed" : undefined };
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

/** @param {Target} target @param {number} count @param {(row: number) => any} call @returns {Promise<Frame>} */
async function answer(target, count, call) {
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
      else others.set(row, encode(result));
    } catch (error) {
      const described = describe(error, target.rejects);
      if (!described.rejected && state.isRefusal?.(error)) state.onRefusal?.(error);
      errors.push([row, described]);
    }
  }
  if (others.size === 0 && errors.length === 0) return ["n", new Uint8Array(numbers.buffer)];
  return asJson({ results: Array.from(numbers, (x, row) => (others.has(row) ? others.get(row) : encode(x))), errors });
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
  const request = JSON.parse(text, text.includes('{"$') ? decode : undefined);
  if (request.op !== "call") return asJson(await answerRequest(request));
  const target = /** @type {Target} */ (targets.get(request.id));
  const { call } = target;
  return answer(target, request.rows.length, (row) => call(...request.rows[row]));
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
serve();
