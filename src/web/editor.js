// The editor. What was typed and not saved stays as a draft until it is saved or discarded.

import { ask, byId, make, recall, remember, reporting, show } from "./base.js";
import { clear, run } from "./jobs.js";
import { change, entryOf, onChange, refresh, spec } from "./spec.js";

/** @typedef {import("./base.js").Form} Form */
/** @typedef {{field: string, message: string, line: string[] | null}} Mistake */
/** @typedef {{field: string, in_file: string, in_page: string}} Clash */
/**
 * @typedef {object} Draft
 * @property {Form} form What the fields have now.
 * @property {Form} start What they had when it was opened.
 * @property {Form} [original] The relation of the spec that it replaces.
 * @property {Form} [proposed] The discovered relation that it was made from.
 * @property {Clash[]} [clashes] Where it has changed what the file had changed too.
 */

const FIELDS = ["name", "holds", "when", "vars", "lets", "rel_tol", "abs_tol"];

/** @type {(form: Partial<Form>, origin?: {original?: Form, proposed?: Form}) => Draft} */
function draftOf(form, origin = {}) {
  const start = Object.fromEntries(FIELDS.map((name) => [name, form[name] ?? ""]));
  return { form: start, start, ...origin };
}

const blank = () => draftOf({ name: "new_relation" });
/** @type {(a: Form, b: Form) => boolean} */
const differ = (a, b) => FIELDS.some((name) => a[name] !== b[name]);
/** @type {(draft: Draft) => boolean} */
const isUnsaved = (draft) => differ(draft.form, draft.start);

/** Whether the file has changed its relation since. @type {(draft: Draft) => boolean} */
function isBehind({ original }) {
  const now = entryOf(original?.name)?.form;
  return original !== undefined && spec.hasLoaded && (now === undefined || differ(now, original));
}

/** @type {Draft[]} */
let [current, ...shelved] = recall("drafts") ?? [blank()];

/** @type {(title: string, detail: string, isCurrent: boolean, onclick: () => void) => HTMLElement} */
const option = (title, detail, isCurrent, onclick) =>
  make(
    "button",
    { type: "button", className: "option", ariaCurrent: String(isCurrent), onclick },
    title,
    make("small", {}, detail),
  );

function showLists() {
  const own = spec.relations.map(({ form }) =>
    option(form.name, form.holds, form.name === current.original?.name, () => {
      const draft = [current, ...shelved].find((it) => it.original?.name === form.name && isUnsaved(it));
      open(draft ?? asInSpec(form.name));
    }),
  );
  byId("relations").replaceChildren(...(own.length ? own : [make("p", { className: "quiet" }, "No relation yet.")]));
  byId("drafts").replaceChildren(
    ...shelved.map((draft) => option(`Draft of ${draft.form.name}`, draft.form.holds, false, () => open(draft))),
  );
  byId("unsaved").hidden = !shelved.length;
}

function showActions() {
  const { original } = current;
  const entry = entryOf(original?.name);
  const isFromCatalog = Boolean(entry?.is_from_catalog);
  const isFixed = entry?.editable === false;
  for (const name of FIELDS) byId(`edit-${name}`).readOnly = isFixed || (name === "name" && isFromCatalog);
  byId("from-seeds").hidden = !isFixed;
  byId("edit-try").hidden = byId("edit-save").hidden = isFixed;
  byId("conflict").hidden = !isBehind(current);
  byId("from-catalog").hidden = !isFromCatalog;
  byId("edit-save").textContent = original ? "Save" : "Add to the spec";
  byId("edit-remove").hidden = !entry || isFromCatalog || isFixed;
  byId("edit-discard").hidden = !isUnsaved(current);
  remember("drafts", [current, ...shelved]);
}

/** Puts a draft into the fields, in place of the current one. @type {(draft: Draft) => void} */
function fill(draft) {
  current = draft;
  for (const name of FIELDS) byId(`edit-${name}`).value = draft.form[name];
  const cell = (/** @type {string} */ text) => make("td", {}, text ? make("pre", {}, text) : "removed");
  const rows = (draft.clashes ?? []).map((it) => make("tr", {}, make("td", {}, it.field), cell(it.in_file), cell(it.in_page)));
  byId("clash-rows").replaceChildren(...rows);
  byId("clashes").hidden = !rows.length;
  showLists();
  showActions();
  validate();
}

/** @type {(draft: Draft) => void} */
function open(draft) {
  shelved = [...shelved, current].filter((it) => it !== draft && isUnsaved(it));
  fill(draft);
  byId("edit-outcome").textContent = "";
  clear("edit-job");
  show("editor");
  byId("edit-holds").focus();
}

/** Opens a relation: the spec's own, if that has it under any name. @type {(form: Partial<Form>, proposed?: Form) => void} */
export function edit(form, proposed) {
  const draft = draftOf(form, { proposed });
  const known = spec.relations.find((it) => !differ(it.form, { ...draft.form, name: it.form.name }));
  open(known ? asInSpec(known.form.name) : draft);
}

/** The spec's relation of that name, or a blank form if it has none. @type {(name?: string) => Draft} */
function asInSpec(name) {
  const form = entryOf(name)?.form;
  return form ? draftOf(form, { original: form }) : blank();
}

async function validate() {
  const { form } = current;
  /** @type {Mistake[]} */
  const mistakes = form.holds.trim() && !byId("edit-holds").readOnly ? await ask("validate", { form }).catch(() => []) : [];
  if (form !== current.form) return;
  for (const name of FIELDS) {
    const own = mistakes.filter((it) => it.field === name);
    const parts = own.flatMap(({ message, line }) => [
      ...(line ? [make("pre", {}, line[0], make("mark", {}, line[1] || "␣"), line[2])] : []),
      make("p", {}, `✗ ${message}`),
    ]);
    byId(`mistakes-${name}`).replaceChildren(...parts);
    byId(`edit-${name}`).ariaInvalid = String(own.length > 0);
  }
}

async function save() {
  const draft = current;
  const { form, original, proposed } = draft;
  const known = original ? [] : spec.relations.map((it) => it.form.name);
  const name = await change("save", { form, original, proposed });
  if (proposed) dispatchEvent(new CustomEvent("adopted", { detail: { proposed, name } }));
  const saved = asInSpec(name);
  // The user may have typed on, or opened another relation, while it was saved.
  if (draft.form !== form) saved.form = { ...draft.form, name };
  shelved = shelved.map((it) => (it === draft ? saved : it)).filter(isUnsaved);
  fill(draft === current ? saved : current);
  return known.includes(name) ? `Already in the spec as ${name}` : `Saved as ${name}`;
}

function discard() {
  fill(current.original ? asInSpec(current.original.name) : { ...current, form: current.start });
  byId("edit-outcome").textContent = "";
  clear("edit-job");
}

/** What the user changed goes over the relation as the file has it now. Where both changed one thing, nothing is saved. */
async function rebase() {
  await refresh();
  const { form, original } = current;
  if (!original) return save();
  const renamed = spec.relations.find((it) => !differ(it.form, { ...original, name: it.form.name }));
  const now = asInSpec((entryOf(original.name) ?? renamed)?.form.name);
  if (!now.original) {
    fill({ ...now, form });
    throw new Error(`The file no longer has ${original.name}. Nothing was saved; "Add to the spec" adds what you see here.`);
  }
  const { name } = now.original;
  const request = { form: form.name === original.name ? { ...form, name } : form, original: { ...original, name } };
  /** @type {{form: Form, conflicts: Clash[]}} */
  const merged = await ask("merge", request);
  fill({ ...now, form: merged.form, clashes: merged.conflicts });
  if (!merged.conflicts.length) return save();
  throw new Error("Nothing was saved.");
}

async function remove() {
  const name = await change("remove", { original: current.original });
  fill(asInSpec(name));
  clear("edit-job");
  return `Removed ${name}`;
}

byId("editor").oninput = () => {
  current.form = Object.fromEntries(FIELDS.map((name) => [name, byId(`edit-${name}`).value]));
  byId("edit-outcome").textContent = "";
  byId("edit-job").classList.add("outdated");
  showActions();
  validate();
};
byId("edit-try").onclick = async () => {
  await refresh();
  byId("edit-job").classList.remove("outdated");
  run("edit-job", { job: "try", form: current.form, original: current.original });
};
byId("edit-new").onclick = () => open(blank());
byId("edit-save").onclick = () => reporting(byId("edit-outcome"), save);
byId("edit-rebase").onclick = () => reporting(byId("edit-outcome"), rebase);
byId("edit-discard").onclick = byId("edit-reload").onclick = discard;
byId("edit-remove").onclick = () =>
  confirm(`Remove ${current.original?.name} from the spec?`) && reporting(byId("edit-outcome"), remove);

onChange.relations = () => {
  // With nothing typed, the editor follows the file.
  if (isBehind(current) && !isUnsaved(current) && byId("edit-outcome").ariaBusy !== "true") discard();
  showLists();
  showActions();
};
fill(current);
