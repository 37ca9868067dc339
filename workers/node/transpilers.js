// Turns one TypeScript file into JavaScript, with whichever tool the project has.
"use strict";

const path = require("node:path");
const nodeModule = require("node:module");

const { compiledOnce, knowsTool } = require("./compiled.js");
const { LoadError } = require("./errors.js");
const { requireHere } = require("./imports.js");
const { isEsModule, optionsIn } = require("./tsconfig.js");

/** Stands for `import.meta`, which only an ES module may mention. */
const META = "mumt_meta";
const IS_CONFINED = "MUMT_EFFECT" in process.env;
const INSTALL_TYPESCRIPT = "run `npm install --save-dev typescript@5`";
const KEPT_OPTIONS = ["experimentalDecorators", "emitDecoratorMetadata", "strict", "strictNullChecks", "jsxFactory", "jsxFragmentFactory", "jsxImportSource"];

/** @typedef {{code: string, map?: string}} Output */
/** @typedef {{transpile: (text: string, file: string) => Output, makesCommonJs: boolean}} Transpiler With `makesCommonJs` it can make either kind of module. */

/** @param {string} message @param {string} file @param {number | string} [line] */
function syntaxError(message, file, line = 1) {
  return Object.assign(new SyntaxError(message), { stack: `${file}:${line}` });
}

/**
 * The options that change what code does.
 * @param {string} file @param {string} usualTarget what the tool takes if `tsconfig.json` implies none
 */
function optionsFor(file, usualTarget) {
  const options = optionsIn(path.dirname(file));
  const target = options.target ?? (/^node(\d+|next)$/i.test(options.module ?? "") ? "esnext" : usualTarget);
  const kept = isEsModule(file) ? [...KEPT_OPTIONS, "verbatimModuleSyntax"] : KEPT_OPTIONS;
  return {
    ...Object.fromEntries(kept.filter((name) => name in options).map((name) => [name, options[name]])),
    useDefineForClassFields: options.useDefineForClassFields ?? !/^es([356]|201\d|202[01])$/i.test(target),
    jsx: options.jsx === "react" || options.jsxFactory ? "react" : "react-jsx",
  };
}

/**
 * A build of the whole project drops `export { T } from "./types"` if `T` is a type. A file that is compiled alone
 * cannot know that, so each type is exported with no value, for such a line to find.
 * @param {any} ts @param {string} text @param {string} file @param {string} code
 */
function exportsOfTypes(ts, text, file, code) {
  const { isolatedModules, verbatimModuleSyntax } = optionsIn(path.dirname(file));
  if (isolatedModules || verbatimModuleSyntax) return "";
  const statementsOf = (/** @type {string} */ source) => ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true).statements;
  /** @type {(node: any) => string[]} */
  const exportedBy = (node) => {
    if (ts.isExportDeclaration(node)) return node.exportClause?.elements?.map((/** @type {any} */ element) => element.name.text) ?? [];
    if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(exportedBy);
    const isNamed = (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.ExportDefault) === ts.ModifierFlags.Export;
    return isNamed && node.name?.text ? [node.name.text] : [];
  };
  const values = new Set(statementsOf(code).flatMap(exportedBy));
  const types = new Set(statementsOf(text).flatMap(exportedBy).filter((/** @type {string} */ name) => !values.has(name)));
  return types.size === 0 ? "" : `\nlet mumt_type; export { ${[...types].map((name) => `mumt_type as ${name}`)} };`;
}

/** @param {any} ts @returns {Transpiler["transpile"]} */
function withTypeScript(ts) {
  const replaceMeta = (/** @type {any} */ context) => {
    /** @type {(node: any) => any} */
    const visit = (node) =>
      ts.isMetaProperty(node) && node.name.text === "meta" ? ts.factory.createIdentifier(META) : ts.visitEachChild(node, visit, context);
    return visit;
  };
  // Version 6 changed these defaults.
  const isModern = Number.parseInt(ts.version) >= 6;
  return (text, file) => {
    const [isModule, { esModuleInterop, module }] = [isEsModule(file), optionsIn(path.dirname(file))];
    const { outputText, sourceMapText, diagnostics } = ts.transpileModule(text, {
      fileName: file.endsWith(".tsx") ? "source.tsx" : "source.ts",
      compilerOptions: {
        ...optionsFor(file, isModern ? "esnext" : "es5"),
        module: isModule ? "esnext" : "commonjs",
        target: ts.ScriptTarget.ES2022 ?? "esnext",
        esModuleInterop: isModern || !/^commonjs$/i.test(module ?? "") || esModuleInterop === true,
        sourceMap: true,
      },
      transformers: { before: !isModule && text.includes("import.meta") ? [replaceMeta] : [] },
      reportDiagnostics: true,
    });
    const fault = diagnostics.find((/** @type {any} */ diagnostic) => diagnostic.file);
    if (!fault) return { code: outputText + (isModule ? exportsOfTypes(ts, text, file, outputText) : ""), map: sourceMapText };
    const { line } = fault.file.getLineAndCharacterOfPosition(fault.start);
    throw syntaxError(ts.flattenDiagnosticMessageText(fault.messageText, " "), file, line + 1);
  };
}

/** @param {any} esbuild @returns {Transpiler["transpile"]} */
function withEsbuild(esbuild) {
  return (text, file) => {
    const asCommonJs = { format: "cjs", define: { "import.meta": META }, supported: { "dynamic-import": false } };
    try {
      return esbuild.transformSync(text, {
        loader: file.endsWith(".tsx") ? "tsx" : "ts",
        ...(isEsModule(file) ? { format: "esm" } : asCommonJs),
        target: "es2022",
        sourcemap: "external",
        sourcesContent: false,
        tsconfigRaw: { compilerOptions: optionsFor(file, "esnext") },
      });
    } catch (error) {
      const fault = Object(error).errors?.[0];
      if (fault?.text.startsWith("Top-level await")) {
        throw new LoadError(`\`${path.relative(".", file)}\` awaits at its top level, which mumt cannot run with esbuild`, { help: INSTALL_TYPESCRIPT });
      }
      if (fault?.location) throw syntaxError(fault.text, file, fault.location.line);
      if (!IS_CONFINED) throw error;
      throw new LoadError(`esbuild cannot compile \`${path.relative(".", file)}\` in a confined worker: ${Object(error).message}`, {
        help: `${INSTALL_TYPESCRIPT}, which needs no second process`,
      });
    }
  };
}

/** @type {Transpiler["transpile"]} */
function withNode(text, file) {
  const strip = Reflect.get(nodeModule, "stripTypeScriptTypes");
  let code;
  try {
    try {
      code = strip(text, { mode: "transform", sourceMap: true });
    } catch (error) {
      // Not every version can do more than strip.
      if (Object(error).code !== "ERR_INVALID_ARG_VALUE") throw error;
      code = strip(text);
    }
  } catch (error) {
    if (Object(error).code === "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX") {
      const message = `Node ${process.versions.node} cannot run \`${path.relative(".", file)}\` by itself: ${Object(error).message}`;
      throw new LoadError(message, { help: INSTALL_TYPESCRIPT });
    }
    throw syntaxError(Object(error).message, file, /^.*:(\d+)\n/.exec(Object(error).stack)?.[1]);
  }
  const map = /sourceMappingURL=data:.*base64,(.*)\s*$/.exec(code)?.[1];
  return { code, map: map && Buffer.from(map, "base64").toString() };
}

/** The file of the last package, each being a dependency of the one before. @param {string} file @param {string[]} packages */
function locate(file, packages) {
  try {
    return packages.reduce((from, name) => nodeModule.createRequire(from).resolve(name), file);
  } catch {
    return undefined;
  }
}

/** The package is loaded only for a file that no worker has compiled yet. @param {string} main @param {(tool: any) => Transpiler["transpile"]} using @returns {Transpiler} */
function transpilerIn(main, using) {
  /** @type {Transpiler["transpile"]} */
  const transpile = (text, file) => {
    const inputs = [text, path.extname(file), isEsModule(file), optionsIn(path.dirname(file))];
    return compiledOnce(main, inputs, () => using(requireHere(main))(text, file));
  };
  return { transpile, makesCommonJs: true };
}

/** @param {string} file @returns {Transpiler} */
function transpilerFor(file) {
  const ts = locate(file, ["typescript"]);
  // Version 7 is a program of its own, with no such function.
  if (ts && (knowsTool(ts) || requireHere(ts).transpileModule)) return transpilerIn(ts, withTypeScript);
  // esbuild would start its program from a thread, where confinement does not see it.
  if (IS_CONFINED) process.env.ESBUILD_WORKER_THREADS = "0";
  const routes = [["esbuild"], ["tsx", "esbuild"], ["vite", "esbuild"], ["vitest", "vite", "esbuild"]];
  const esbuild = routes.map((route) => locate(file, route)).find(Boolean);
  if (esbuild) return transpilerIn(esbuild, withEsbuild);
  if ("registerHooks" in nodeModule && "stripTypeScriptTypes" in nodeModule && !file.endsWith(".tsx")) {
    return { transpile: withNode, makesCommonJs: false };
  }
  throw new LoadError(`\`${path.relative(".", file)}\` is TypeScript, and nothing that Node ${process.versions.node} can run it with is installed`, {
    help: "run `npm install --save-dev typescript@5` or `npm install --save-dev esbuild` in the project",
  });
}

module.exports = { META, syntaxError, transpilerFor };
