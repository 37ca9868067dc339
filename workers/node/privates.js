// Reads what only the inspector can see, such as `#private` fields from outside their class.
"use strict";

const { Session } = require("node:inspector");

const GROUP = "mumt";
/** The inspector keeps what it has shown alive until it is told not to. */
const READS_PER_RELEASE = 64;
let reads = 0;
const session = new Session();
session.connect();

/** A session in the same thread answers at once. @param {string} method @param {object} params @returns {any} */
function ask(method, params) {
  let reply;
  session.post(method, params, (error, result) => (reply = error ?? result));
  if (/** @type {unknown} */ (reply) instanceof Error) throw reply;
  return reply;
}

/** Values pass to and from the inspector through this. @type {{held?: any}} */
const box = {};
Reflect.set(globalThis, "mumt_box", box);
const boxId = ask("Runtime.evaluate", { expression: "mumt_box" }).result.objectId;
Reflect.deleteProperty(globalThis, "mumt_box");

/** @param {string} functionDeclaration @param {object[]} args */
function callOnBox(functionDeclaration, args) {
  return ask("Runtime.callFunctionOn", { objectId: boxId, functionDeclaration, arguments: args, objectGroup: GROUP }).result;
}

/**
 * The inspector's handles in it are good until the next read.
 * @param {object} object @returns {Partial<Record<"privateProperties" | "internalProperties", {name: string, value?: any}[]>>}
 */
function hiddenPartsOf(object) {
  if (++reads % READS_PER_RELEASE === 0) ask("Runtime.releaseObjectGroup", { objectGroup: GROUP });
  box.held = object;
  const { objectId } = callOnBox("function () { return this.held; }", []);
  return ask("Runtime.getProperties", { objectId, ownProperties: true, nonIndexedPropertiesOnly: true });
}

/** @param {object} handle */
function valueOf(handle) {
  callOnBox("function (value) { this.held = value; }", [handle]);
  return box.held;
}

/** @param {object} object @returns {[string, any][]} */
function privateFields(object) {
  const properties = hiddenPartsOf(object).privateProperties ?? [];
  const fields = properties.filter(({ value }) => value && value.type !== "function");
  box.held = fields.map(({ value }) => value.value);
  if (fields.some(({ value }) => value.objectId || value.unserializableValue)) {
    callOnBox("function (...values) { this.held = values; }", fields.map(({ value }) => value));
  }
  return fields.map(({ name }, at) => [name, box.held[at]]);
}

module.exports = { ask, hiddenPartsOf, privateFields, valueOf };
