// Describes an error: whether it was meant, and where in the user's code it came from.
"use strict";

const path = require("node:path");

const { homeOf, originalLine, runningText } = require("./files.js");
const { UnsupportedResult, encode } = require("./values.js");

/** The kinds of error that the engine throws as well as code. */
const ENGINE_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];
/** The worker was started to be asked what its calls reach. */
const COVERS = process.env.MUMT_COVERS === "1";
/** @type {((error: any) => void)[]} */
const listeners = [];

class LoadError extends Error {
  /** @param {string} message @param {{wanted?: string, known?: string[], help?: string}} details */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

/** There is no object, or it has no such operation. This is no `Error`, whose stack is slow. */
class Lacking {
  /** @param {string} message */
  constructor(message) {
    this.message = message;
  }
}

/** The file of a stack's frame. @param {string | undefined} isUrl @param {string} name */
function fileOfFrame(isUrl, name) {
  return isUrl ? decodeURIComponent(name.split("?")[0]) : name;
}

/** @param {RegExpExecArray} frame */
function placeOf([, isUrl, name, line, column]) {
  const file = fileOfFrame(isUrl, name);
  return `${path.relative(".", file)}:${column ? originalLine(file, Number(line), Number(column)) : line}`;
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
  if (!path.isAbsolute(file) || homeOf(file) !== home) return false;
  if (mayBeEngines && !errorMakers.has(frame)) {
    const code = runningText(file).split("\n")[Number(line) - 1]?.slice(Number(column) - 1) ?? "";
    errorMakers.set(frame, /^(new\s+)?[\w$.]*Error\w*\s*\(/.test(code));
  }
  return !mayBeEngines || errorMakers.get(frame);
}

/** @param {any} error */
function errorName(error) {
  return typeof error?.message === "string" ? String(error.name === "Error" ? error.constructor.name : (error.name ?? "Error")) : "thrown";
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
    name: errorName(error),
    classes: error instanceof UnsupportedResult ? [] : [errorName(error), ...names.filter((name) => typeof name === "string")],
    message: encode((isError ? error.message : require("node:util").inspect(error)).slice(0, 2000)),
    place: frame && placeOf(frame),
    rejected,
    // Reading a stack is slow, and a check may meet millions of rejections.
    is_deliberate: (rejected && !COVERS) || isDeliberate(error, home),
  };
}

/** @param {(error: any) => void} listener is told of each error that ends a call and is not rejected */
function listenForErrors(listener) {
  listeners.push(listener);
}

/** What mumt is told of an error that ended a call. @param {any} error @param {{rejects: string[], home: string}} target */
function failure(error, target) {
  if (error instanceof Lacking) return { lacks: true, name: "TypeError", message: error.message };
  const described = describe(error, target);
  if (!described.rejected) listeners.forEach((listener) => listener(error));
  return described;
}

module.exports = { COVERS, Lacking, LoadError, describe, errorName, failure, listenForErrors };
