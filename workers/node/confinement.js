// Node's layer of confinement. The first effect of a call is written down, and ends the process.
// Where the kernel's layer holds, that judges what a synchronous call does to files. Another may act after the reply.
// Node's own permissions throw errors that code can catch, and before version 25 they leave the network open.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { syncBuiltinESMExports } = require("node:module");
const { fileURLToPath } = require("node:url");

const { listenForErrors } = require("./errors.js");

const REPORT = process.env.MUMT_EFFECT ?? "";
const HARMLESS = ["/dev/null", "/dev/stdout", "/dev/stderr"];
/** With no supervisor, these may come from the kernel to an addon. */
const REFUSALS = ["EACCES", "EPERM", "EROFS", "SQLITE_CANTOPEN", "SQLITE_READONLY"];
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const { writeFileSync } = fs;

/** @type {[verb: string, places: number[], names: string][]} The positions are of the paths that they change. */
const CHANGES = [
  ["delete", [0], "unlink rm rmdir"],
  ["move", [0, 1], "rename"],
  ["write", [0], "writeFile appendFile truncate createWriteStream mkdtemp"],
  ["write", [1], "copyFile cp"],
  ["make", [0], "mkdir"],
  ["make", [1], "link symlink"],
  ["change", [0], "chmod lchmod chown lchown utimes lutimes"],
];

/** @typedef {(...args: any[]) => string | undefined} EffectOf What a call would do, as the end of "it tried to". */

/** @param {string} verb @param {any} file a descriptor was judged when it was opened */
function change(verb, file) {
  if (typeof file !== "string" && !(file instanceof URL) && !Buffer.isBuffer(file)) return undefined;
  const name = file instanceof URL ? fileURLToPath(file) : String(file);
  const isInside = `${path.resolve(name)}/`.startsWith(`${path.dirname(REPORT)}/`);
  return isInside || HARMLESS.includes(name) ? undefined : `${verb} \`${name}\``;
}

/** @param {any} file @param {any} flags */
function opening(file, flags) {
  const writes = typeof flags === "number" ? flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND) : typeof flags === "string" && /[wa+]/.test(flags);
  return writes ? change("write", file) : undefined;
}

/** Whether a call would find its work done. @param {string} verb @param {any} file */
function isFutile(verb, file) {
  const exists = () => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  return (verb === "make" && exists()) || (verb === "delete" && !exists());
}

/** @param {string} effect */
function endWith(effect) {
  writeFileSync(REPORT, effect);
  process.kill(process.pid, "SIGKILL");
}

/** @param {{kernel: boolean}} request @param {() => boolean} isLoading */
function confine({ kernel }, isLoading) {
  /** @param {any} owner @param {string[]} names @param {EffectOf} effectOf @param {boolean} [mayLoad] */
  function watch(owner, names, effectOf, mayLoad) {
    for (const name of names.filter((key) => typeof owner[key] === "function")) {
      const check = (/** @type {any[]} */ args) => {
        const effect = effectOf(...args);
        if (effect === undefined || (isLoading() && mayLoad)) return args;
        // A module often tries for a cache or a log as it loads, and does without.
        if (!isLoading()) endWith(effect);
        writeFileSync(`${REPORT}.refused`, effect);
        throw Object.assign(new Error(`it tried to ${effect}`), { code: "EACCES" });
      };
      owner[name] = new Proxy(owner[name], {
        apply: (usual, self, args) => Reflect.apply(usual, self, check(args)),
        construct: (usual, args, made) => Reflect.construct(usual, check(args), made),
      });
    }
  }

  const watched = (/** @type {string} */ names) => names.split(" ").flatMap((name) => (kernel ? [name] : [name, `${name}Sync`]));
  for (const files of [fs, fs.promises]) {
    for (const [verb, places, names] of CHANGES) {
      const effectOf = (/** @type {any[]} */ args) => places.map((at) => change(verb, args[at])).find(Boolean);
      watch(files, watched(names), (...args) => (effectOf(args) && !isFutile(verb, args[places[0]]) ? effectOf(args) : undefined));
    }
    watch(files, watched("open"), (file, flags) => (kernel && fs.existsSync(file) ? undefined : opening(file, flags)));
  }
  const programs = require("node:child_process");
  // The kernel confines what a module starts as it loads, such as a compiler.
  watch(programs, ["execSync", "execFileSync", "spawnSync"], (program) => `run \`${program}\``, kernel);
  watch(programs.ChildProcess.prototype, ["spawn"], ({ file }) => `run \`${file}\``, kernel);
  const [net, network] = [require("node:net"), () => "use the network"];
  watch(net.Socket.prototype, ["connect"], network);
  watch(net.Server.prototype, ["listen"], network);
  watch(require("node:dgram").Socket.prototype, ["bind", "connect", "send"], network);
  watch(globalThis, ["fetch"], network);
  watch(process, ["kill"], (id, signal) => (id === process.pid || signal === 0 ? undefined : "signal another process"));
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (!kernel && (major > 22 || (major === 22 && minor >= 13))) {
    const isHarmless = (/** @type {any} */ file, /** @type {any} */ options) => file === ":memory:" || options?.readOnly;
    watch(require("node:" + "sqlite"), ["DatabaseSync"], (file, options) => (isHarmless(file, options) ? undefined : change("open the database", file)));
  }
  syncBuiltinESMExports();

  listenForErrors((error) => {
    // Code that fails because it has nothing to delete is there for its effect.
    const [verb] = (error?.code === "ENOENT" && CHANGES.slice(0, 2).find(([, , names]) => names.split(" ").includes(error.syscall))) || [];
    const effect = verb && change(verb, error.path);
    if (effect) endWith(effect);
    if (!kernel && REFUSALS.includes(error?.code)) endWith(`do what the system refused (${error.message})`);
  });
  return {};
}

module.exports = { confine };
