// Finds what a package says outside its running code: its README, and the comments in its declarations and sources.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { isFile } = require("./tsconfig.js");

const MOST_FILES = 600;
const MODIFIERS = /^(?:(?:export|default|declare|abstract|public|static|readonly|async|function\*?|class|const|let|var|get)\s+)*/;

/** @typedef {{name: string, file: string, readme: string, comments: Map<string, {file: string, text: string}[]>}} Documents */

/** The nearest folder with a named package, or else the file's own. @param {string} file */
function packageOf(file) {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = path.join(folder, "package.json");
    const name = isFile(manifest) && JSON.parse(fs.readFileSync(manifest, "utf8")).name;
    if (name) return { folder, name };
  }
  return { folder: path.dirname(file), name: "" };
}

/** @param {string} folder @returns {Generator<string>} */
function* sourcesIn(folder) {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (/^(node_modules|tests?|__\w+__)$|\.(test|spec)\./.test(entry.name)) continue;
    if (entry.isDirectory()) yield* sourcesIn(file);
    else if (/\.[cm]?[jt]s$/.test(file)) yield file;
  }
}

/** The TypeScript files that `text` imports. @param {string} text @param {string} file */
function importsOf(text, file) {
  return [...text.matchAll(/\bfrom\s*["'](\.[^"']*)["']/g)].flatMap(([, name]) => {
    const stem = path.resolve(path.dirname(file), name.replace(/\.[cm]?[jt]s$/, ""));
    return [".d.ts", ".ts", ".d.cts", ".d.mts", "/index.d.ts", "/index.ts"].map((end) => stem + end).find(isFile) ?? [];
  });
}

/** Each JSDoc comment with the name of what it describes, such as `mean` or `Span.union`. @param {string} text */
function* commentsIn(text) {
  let owner = "";
  for (const [, comment, line, kind, end] of text.matchAll(/(\/\*\*.*?\*\/)(?=\s*([^\n]{0,200}))|^[a-z ]*\b(?:class|interface) ([\w$]+)|^(\})/gms)) {
    if (kind || end) owner = kind ?? "";
    const written = comment && /^[\w$.]+/.exec(line.replace(MODIFIERS, ""))?.[0].replace(/^(module\.)?exports\.|prototype\./, "");
    if (!written) continue;
    const isMember = owner && !/\b(class|function) /.test(line);
    yield [isMember ? `${owner}.${written}`.replace(/\.constructor$/, "") : written, comment];
  }
}

/** @param {string | undefined} file the module that runs @param {string[]} declarations @returns {Documents} */
function documentsOf(file, declarations) {
  /** @type {Documents["comments"]} */
  const comments = new Map();
  if (!file || !path.isAbsolute(file)) return { name: "", file: "", readme: "", comments };
  const { folder, name } = packageOf(file);
  const files = new Set(declarations);
  const isBuilt = /^(dist|build|lib|cjs|esm|umd)\/|\.min\.js$/.test(path.relative(folder, file)) || folder.includes("node_modules");
  for (const source of isBuilt ? sourcesIn(path.join(folder, "src")) : []) if (files.add(source).size >= MOST_FILES) break;
  for (const source of files) {
    const text = fs.readFileSync(source, "utf8");
    if (files.size < MOST_FILES && source.endsWith("ts")) importsOf(text, source).forEach((it) => files.add(it));
    for (const [key, comment] of commentsIn(text)) comments.set(key, [...(comments.get(key) ?? []), { file: source, text: comment }]);
  }
  const readme = fs.readdirSync(folder).find((it) => /^readme(\.(md|markdown))?$/i.test(it));
  return { name, file, readme: readme ? fs.readFileSync(path.join(folder, readme), "utf8") : "", comments };
}

/** The fenced and the indented blocks that may be JavaScript. @param {string} markdown */
function codeBlocksIn(markdown) {
  const blocks = markdown.replaceAll("\r", "").matchAll(/^[ \t]*(```+|~~~+) *(\w*)[^\n]*\n(.*?)^[ \t]*\1|(?<=\n\n)((?:(?: {4}|\t)(?![ \t]*```)[^\n]*\n+)+)/gms);
  return [...blocks].filter(([, , language]) => /^([cm]?[jt]sx?|javascript|typescript|node|)$/i.test(language ?? "")).map((block) => block[3] ?? block[4]);
}

/** The code that a comment shows. @param {string} comment without its stars */
function examplesIn(comment) {
  const tagged = [...comment.matchAll(/@example\b(.*?)(?=^\s*@\w|$(?!.))/gms)].map(([, text]) => text);
  return [...codeBlocksIn(comment), ...tagged.filter((text) => !text.includes("```")).map((text) => text.replace(/<caption>.*?<\/caption>/s, ""))];
}

module.exports = { codeBlocksIn, documentsOf, examplesIn };
