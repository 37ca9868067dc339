// Has Node load TypeScript files as ES modules. Its hooks run in a thread of their own, and ask this one for the code.
"use strict";

const { register } = require("node:module");
const { MessageChannel, receiveMessageOnPort } = require("node:worker_threads");

const { isFile, isTypeScript } = require("./files.js");
const { makeReader } = require("./tsconfig.js");

/** @typedef {{id: number, file: string} | {importer: string, file: string}} Message A request for code, or news of an import. */

/**
 * The hooks. This function's text runs in their thread, so it may use nothing from around it.
 * @param {typeof import("node:url")} urls @param {typeof import("node:module")} modules
 * @param {ReturnType<typeof makeReader>} reader @param {(file: string) => boolean} isTyped
 */
function makeHooks({ fileURLToPath, pathToFileURL }, { isBuiltin }, { resolveImport }, isTyped) {
  /** @type {import("node:worker_threads").MessagePort} */
  let port;
  /** @type {((reply: {source?: string, error?: string}) => void)[]} */
  const waiting = [];
  const fileOf = (/** @type {string | undefined} */ url) => (url?.startsWith("file:") ? fileURLToPath(url) : "");
  return {
    initialize(/** @type {typeof port} */ given) {
      port = given.on("message", (reply) => waiting[reply.id](reply));
    },
    async resolve(/** @type {string} */ name, /** @type {any} */ context, /** @type {Function} */ next) {
      const importer = fileOf(context.parentURL);
      if (!isTyped(importer) || isBuiltin(name)) return next(name, context);
      const own = resolveImport(name, importer);
      const resolved = await next(own ? pathToFileURL(own).href : name, context);
      const file = fileOf(resolved.url);
      port.postMessage({ importer, file });
      // A bundler's projects import JSON with no attribute.
      if (file.endsWith(".json")) return { ...resolved, importAttributes: { type: "json" } };
      // The query says which run of the code a module belongs to.
      return isTyped(file) ? { ...resolved, url: pathToFileURL(file).href + new URL(context.parentURL).search } : resolved;
    },
    async load(/** @type {string} */ url, /** @type {any} */ context, /** @type {Function} */ next) {
      const file = fileOf(url);
      if (!isTyped(file)) return next(url, context);
      const { source, error } = await new Promise((answer) => port.postMessage({ id: waiting.push(answer) - 1, file }));
      if (error !== undefined) throw new Error(error);
      return { format: "module", source, shortCircuit: true };
    },
  };
}

const HOOKS = `import * as fs from "node:fs";
import * as urls from "node:url";
import * as modules from "node:module";
const reader = (${makeReader})(modules.createRequire(process.execPath), ${isFile}, Error);
export const { initialize, resolve, load } = (${makeHooks})(urls, modules, reader, ${isTypeScript});`;

/**
 * Gives a function that waits for an import, and throws the error of `sourceOf` itself if that is why it fails.
 * @param {(file: string) => Promise<string>} sourceOf @param {(importer: string, file: string) => void} onImport
 * @returns {(importing: Promise<any>) => Promise<any>}
 */
function hookIntoImports(sourceOf, onImport) {
  const { port1: port, port2 } = new MessageChannel();
  /** @type {unknown} */
  let failure;
  const handle = async (/** @type {Message} */ message) => {
    if ("importer" in message) return onImport(message.importer, message.file);
    try {
      port.postMessage({ id: message.id, source: await sourceOf(message.file) });
    } catch (error) {
      failure ??= error;
      port.postMessage({ id: message.id, error: String(error) });
    }
  };
  port.on("message", handle).unref();
  register(`data:text/javascript,${encodeURIComponent(HOOKS)}`, { data: port2, transferList: [port2] });
  return async (importing) => {
    failure = undefined;
    try {
      return await importing;
    } catch (error) {
      throw failure ?? error;
    } finally {
      for (let next; (next = receiveMessageOnPort(port)); ) handle(next.message);
    }
  };
}

module.exports = { hookIntoImports };
