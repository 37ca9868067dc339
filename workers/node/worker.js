// Answers each request of workers/README.md. What few runs need is required only when one does, so that the others start sooner.
"use strict";

const fs = require("node:fs");

const { abandonCall, answer, asJson, callerOf } = require("./batches.js");
const { COVERS, LoadError, describe } = require("./errors.js");
const { load, targetOf } = require("./targets.js");
const { decode } = require("./values.js");

const REPLIES = 4;
let isLoading = false;
let frameCount = 0;
/** @type {Parameters<typeof load>[1]} */
let wrapCall;

/** @type {Record<string, (request: any) => object>} */
const HANDLERS = {
  load: (request) => load(request, wrapCall),
  confine: (request) => require("./confinement.js").confine(request, () => isLoading),
  cover: (request) => require("./coverage.js").cover(request, frameCount),
  files: () => require("./variants.js").loadedFiles(),
  foreground: (request) => {
    wrapCall = require("./foreground.js").foreground(request);
    return {};
  },
  hits: () => require("./variants.js").takeHits(),
  recall: (request) => require("./compiled.js").recall(request),
  signatures: (request) => require("./reflection/signatures.js").signatures(request),
  vary: (request) => require("./variants.js").vary(request),
};

/** @param {{op: string, container: string}} request */
async function answerRequest(request) {
  // Confinement is stricter with calls than with loading.
  isLoading = request.op !== "cover";
  try {
    return await HANDLERS[request.op](request);
  } catch (error) {
    if (error instanceof LoadError) return { error: error.message, ...error.details };
    const { name, message, place } = describe(error);
    return {
      error: `loading \`${request.container}\` failed${place ? ` at ${place}` : ""}: ${name}: ${message.split("\nRequire stack")[0]}`,
      // Code that parses JSON as it loads may throw one too.
      cause: name === "SyntaxError" && !/\bJSON\b/.test(message) ? "malformed" : undefined,
    };
  } finally {
    isLoading = false;
  }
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
  const target = targetOf(id);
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
  if (request.op !== "call" && request.op !== "do") return asJson(await answerRequest(request.op === "load" ? decode(request) : request));
  const [target, { rows }] = [targetOf(request.id), request];
  const { call } = target;
  return answer(target, rows.length, text.includes('{"$') ? callerOf(target, request) : (row) => call(...rows[row]));
}

/** The whole frame of the reply. @param {string} kind @param {Buffer} payload */
async function answerFrame(kind, payload) {
  frameCount++;
  const [code, reply] = await (kind === "B" ? answerColumns(payload) : answerJson(payload));
  const header = Buffer.alloc(5);
  header.writeUInt32LE(reply.length);
  header.write(code, 4);
  return Buffer.concat([header, reply]);
}

/** @param {() => [kind: string, payload: Buffer]} readFrame */
async function serve(readFrame) {
  // A module's test for being the main one reads this, and needs a file that exists.
  process.argv[1] = process.execPath;
  // With nothing left to run, Node would exit in silence while a call is still awaited.
  process.on("beforeExit", abandonCall);
  if (COVERS) {
    // V8 counts blocks only in code that it compiles after this.
    const { ask } = require("./privates.js");
    ask("Profiler.enable", {});
    ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }
  for (;;) {
    const frame = await answerFrame(...readFrame());
    for (let done = 0; done < frame.length; ) done += fs.writeSync(REPLIES, frame, done);
  }
}

module.exports = { answerFrame, serve };
