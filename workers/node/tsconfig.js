// Reads `tsconfig.json` and `package.json`, and finds the file that a TypeScript import names.
"use strict";

const { LoadError } = require("./errors.js");
const { isFile } = require("./files.js");

/** @typedef {{baseUrl?: string, paths?: Record<string, string[]>, pathsBase?: string, [option: string]: any}} Options */

/**
 * This function's text also runs in the thread of Node's hooks, so it may use nothing from around it.
 * @param {(name: string) => any} builtIn @param {(file: string) => boolean} isFile @param {new (message: string) => Error} LoadError
 */
function makeReader(builtIn, isFile, LoadError) {
  /** @type {[typeof import("node:fs"), typeof import("node:path"), typeof import("node:module")]} */
  const [fs, path, { createRequire }] = [builtIn("node:fs"), builtIn("node:path"), builtIn("node:module")];
  /** @type {Map<string, Options>} */
  const optionsByFolder = new Map();

  /** JSON with comments and trailing commas. @param {string} file */
  function readJson(file) {
    const text = fs.readFileSync(file, "utf8").replace(/("(?:[^"\\]|\\.)*")|\/\/[^\n]*|\/\*.*?\*\//gs, "$1");
    try {
      return JSON.parse(text.replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/gs, "$1").trim() || "{}");
    } catch (error) {
      throw new LoadError(`\`${path.relative(".", file)}\` is not valid: ${Object(error).message}`);
    }
  }

  /** @param {string} name what `extends` says @param {string} child */
  function parentConfig(name, child) {
    const { resolve } = createRequire(child);
    for (const candidate of [`${name}.json`, name, `${name}/tsconfig.json`]) {
      try {
        const file = resolve(candidate);
        if (file.endsWith(".json")) return file;
      } catch {
        // A shared configuration that is not installed seldom changes how code runs.
      }
    }
    return undefined;
  }

  /** @param {string} file @param {string[]} children @returns {Options} */
  function readOptions(file, children = []) {
    const config = readJson(file);
    const parents = [config.extends ?? []].flat().flatMap((name) => parentConfig(name, file) ?? []);
    const inherited = parents.filter((parent) => !children.includes(parent)).map((parent) => readOptions(parent, [...children, file]));
    const own = { ...config.compilerOptions };
    if (own.baseUrl !== undefined) own.baseUrl = path.resolve(path.dirname(file), own.baseUrl);
    if (own.paths) own.pathsBase = path.dirname(file);
    // A root that only lists its parts, as Vite's templates do, leaves the options to the first.
    const first = config.files?.length === 0 && config.references?.[0]?.path;
    const part = first && parentConfig(path.resolve(path.dirname(file), first), file);
    return Object.assign({}, part && !children.includes(part) && readOptions(part, [...children, file]), ...inherited, own);
  }

  /** The compiler's options for the files of a folder. @param {string} folder @returns {Options} */
  function optionsIn(folder) {
    let options = optionsByFolder.get(folder);
    if (!options) {
      const [file, parent] = [path.join(folder, "tsconfig.json"), path.dirname(folder)];
      options = isFile(file) ? readOptions(file) : parent === folder ? {} : optionsIn(parent);
      optionsByFolder.set(folder, options);
    }
    return options;
  }

  /** The `type` of the nearest `package.json`. @param {string} folder @returns {string | undefined} */
  function packageType(folder) {
    const [file, parent] = [path.join(folder, "package.json"), path.dirname(folder)];
    return isFile(file) ? readJson(file).type : parent === folder ? undefined : packageType(parent);
  }

  /** Whether a TypeScript file is an ES module, by the rule that Node and `tsc` share. @param {string} file */
  function isEsModule(file) {
    return file.endsWith(".mts") || (!file.endsWith(".cts") && packageType(path.dirname(file)) === "module");
  }

  /** Where `paths` and `baseUrl` say to look for a name. @param {string} name @param {Options} options */
  function placesOf(name, { baseUrl, paths = {}, pathsBase = "" }) {
    const matches = Object.keys(paths).flatMap((pattern) => {
      const [head, tail] = pattern.split("*");
      const fits = tail === undefined ? name === head : name.startsWith(head) && name.slice(head.length).endsWith(tail);
      return fits ? [{ pattern, head, star: name.slice(head.length, name.length - (tail ?? "").length) }] : [];
    });
    const [best] = matches.sort((a, b) => b.head.length - a.head.length);
    const mapped = best ? paths[best.pattern].map((place) => path.resolve(baseUrl ?? pathsBase, place.replace("*", () => best.star))) : [];
    return baseUrl ? [...mapped, path.resolve(baseUrl, name)] : mapped;
  }

  /** The project's own file for an import, or nothing if it is Node's to find. @param {string} name @param {string} importer */
  function resolveImport(name, importer) {
    const folder = path.dirname(importer);
    const places = /^(\.\.?(\/|$)|\/)/.test(name) ? [path.resolve(folder, name)] : placesOf(name, optionsIn(folder));
    const isFolder = /(^|\/)\.{0,2}$/.test(name);
    const candidates = places.flatMap((place) => {
      const completed = (isFolder ? [`${place}/index`] : [place, `${place}/index`]).flatMap((stem) =>
        [".ts", ".tsx", ".js", ".json"].map((extension) => stem + extension),
      );
      return [place.replace(/\.([cm]?)js$/, ".$1ts"), place.replace(/\.jsx?$/, ".tsx"), place, ...completed];
    });
    const file = candidates.find(isFile);
    return file && fs.realpathSync(file);
  }

  return { isEsModule, optionsIn, resolveImport };
}

const { isEsModule, optionsIn, resolveImport } = makeReader(require, isFile, LoadError);

module.exports = { isEsModule, makeReader, optionsIn, resolveImport };
