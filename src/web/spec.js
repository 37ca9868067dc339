// The spec as the page last read it. It may change in an editor at any time.

import { ask, byId, messageOf } from "./base.js";

/** @typedef {import("./base.js").Form} Form */
/** @typedef {{form: Form, editable: boolean, is_from_catalog: boolean}} Entry */

export const spec = {
  /** @type {{name: string, params: string[]}[]} */
  functions: [],
  /** @type {Entry[]} */
  relations: [],
  hasLoaded: false,
};

/** What is done when a part of the spec has changed. */
export const onChange = { functions: () => {}, relations: () => {} };

export async function refresh() {
  const now = await ask("spec").catch(messageOf);
  const hasFailed = typeof now === "string";
  byId("trouble").hidden = byId("reload").hidden = !hasFailed;
  byId("trouble").textContent = hasFailed ? now : "";
  if (hasFailed) return;
  byId("read-only").hidden = !now.is_read_only;
  const isFirst = !spec.hasLoaded;
  spec.hasLoaded = true;
  for (const part of /** @type {const} */ (["relations", "functions"])) {
    if (!isFirst && JSON.stringify(now[part]) === JSON.stringify(spec[part])) continue;
    spec[part] = now[part];
    onChange[part]();
  }
}

/** Changes the spec, and reads it again whether or not that went well.
 * @type {(action: "save" | "remove", request: object) => Promise<string>} */
export const change = (action, request) => ask(action, request).finally(refresh);

/** @type {(name: string | undefined) => Entry | undefined} */
export const entryOf = (name) => spec.relations.find((it) => it.form.name === name);
