// The designer's page. Only views that mumt rendered become markup; all other text is set as text.

/** @typedef {Record<string, string>} Form */
/** @typedef {{name: string, detail: string}} Item */
/** @typedef {{operators: (Item & {inputs: number[]})[], inputs: Item[], outputs: {name: string, rules: Item[]}[]}} Menu */
/** @typedef {{field: string, message: string, line: string[] | null}} Mistake */

const FIELDS = ["name", "holds", "when", "vars", "lets", "rel_tol", "abs_tol"];
const token = new URLSearchParams(location.search).get("token") ?? "";

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {(root: ParentNode, selector: string) => HTMLInputElement[]} */
const all = (root, selector) => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(error: unknown) => string} */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(action: string, body?: object) => Promise<any>} */
async function ask(action, body = {}) {
  const request = { method: "POST", headers: { "X-Mumt-Token": token }, body: JSON.stringify(body) };
  const reply = await fetch(`/api/${action}`, request).catch(() => {
    throw new Error("mumt design is no longer running.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Shows what an action came to, and returns whether it went well.
 * @type {(place: HTMLElement, action: () => Promise<string>) => Promise<boolean>} */
async function reporting(place, action) {
  const [isDone, text] = await action().then(
    (it) => [true, `✓ ${it}`],
    (error) => [false, `✗ ${messageOf(error)}`],
  );
  Object.assign(place, { textContent: text, className: `outcome ${isDone ? "good" : "bad"}` });
  return Boolean(isDone);
}

/** @type {Map<string, object>} */
const latestJobs = new Map();

/** Runs a job with its progress in a panel. The result is null if it failed or a later job took the panel.
 * @type {(id: string, request: {job: string} & Record<string, unknown>) => Promise<any>} */
async function run(id, request) {
  const panel = byId(id);
  const [working, bar, label, cancel, result] = all(panel, ".working, .working > *, .result");
  const isLatest = () => latestJobs.get(id) === request;
  /** @type {(isBusy: boolean) => void} */
  const setBusy = (isBusy) => {
    working.hidden = !isBusy;
    panel.ariaBusy = String(isBusy);
  };
  latestJobs.set(id, request);
  cancel.onclick = () => ask("cancel", request);
  setBusy(true);
  try {
    await ask("start", request);
    for (let pause = 30; ; pause = Math.min(2 * pause, 200)) {
      const state = await ask("poll", { job: request.job });
      if (!isLatest()) return null;
      if (state.result) {
        result.innerHTML = state.result.html ?? "";
        return state.result;
      }
      const count = state.done.toLocaleString() + (state.total ? ` of ${state.total.toLocaleString()}` : "");
      label.textContent = state.done ? `${state.step}: ${count}` : state.step;
      if (state.total) Object.assign(bar, { max: state.total, value: state.done });
      else bar.removeAttribute("value");
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } catch (error) {
    if (isLatest()) result.replaceChildren(make("pre", { className: "notice bad", role: "alert" }, messageOf(error)));
    return null;
  } finally {
    if (isLatest()) setBusy(false);
  }
}

/** Empties a panel, and drops the job that it waits for. @type {(id: string) => void} */
function clear(id) {
  latestJobs.delete(id);
  byId(id).ariaBusy = "false";
  all(byId(id), ".working")[0].hidden = true;
  all(byId(id), ".result")[0].replaceChildren();
}

// Tabs

const tabs = all(document, "[role=tab]");

/** @type {(id: string) => void} */
function show(id) {
  for (const tab of tabs) {
    const isShown = tab.id === `tab-${id}`;
    Object.assign(tab, { ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1 });
    byId(tab.id.slice(4)).hidden = !isShown;
  }
}

tabs.forEach((tab, at) => {
  tab.onclick = () => show(tab.id.slice(4));
  tab.onkeydown = ({ key }) => {
    const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[key];
    const next = to === undefined ? undefined : tabs.at(to % tabs.length);
    next?.focus();
    next?.click();
  };
});

// The four steps

/** @type {Menu | null} */
let menu = null;
/** @type {Form | null} */
let composed = null;
let compositions = 0;

/** @type {(id: string) => string[]} */
const picked = (id) => all(byId(id), ":checked").map((input) => input.value);

/** Fills a step, keeping what was picked. Each option is a value, a label and a detail.
 * @type {(id: string, type: string, options: string[][], empty?: string) => void} */
function offer(id, type, options, empty = "") {
  const before = picked(id);
  const labels = options.map(([value, label, detail]) => {
    const checked = before.includes(value) || options.length === 1;
    const input = make("input", { type, name: id, value, checked });
    const aside = detail ? [make("small", { title: detail }, detail)] : [];
    return make("label", { className: "option" }, input, make("span", {}, label), ...aside);
  });
  byId(id).replaceChildren(...(labels.length ? labels : [make("p", { className: "quiet" }, empty)]));
}

function offerInputs() {
  const inputs = menu?.operators.find((it) => it.name === picked("operators")[0])?.inputs ?? [];
  const options = inputs.map((at) => [String(at), menu?.inputs[at].name ?? "", menu?.inputs[at].detail ?? ""]);
  offer("inputs", "checkbox", options, "Pick an operator first.");
}

function offerRules() {
  const rules = menu?.outputs[Number(picked("outputs")[0])]?.rules ?? [];
  offer(
    "rules",
    "radio",
    rules.map((it) => [it.name, it.detail]),
    "Pick an output first.",
  );
}

async function compose() {
  const [operator = "", output = "999", rule = ""] = ["operators", "outputs", "rules"].map((id) => picked(id)[0]);
  byId("k-field").hidden = !/\bk\b/.test(all(byId("rules"), ":checked + span")[0]?.textContent ?? "");
  const choice = { operator, inputs: picked("inputs").map(Number), output: Number(output), rule, k: byId("k").value };
  const turn = ++compositions;
  const answer = await ask("compose", { function: byId("function").value, ...choice }).catch((error) => ({
    hint: messageOf(error),
  }));
  if (turn !== compositions) return;
  composed = answer.form ?? null;
  const terms = [composed?.holds, composed?.when && `when ${composed.when}`, composed?.vars && `for ${composed.vars}`];
  byId("equation").textContent = answer.hint ?? terms.filter(Boolean).join("\n");
  byId("design-name").value = composed?.name ?? "";
  byId("design-outcome").textContent = "";
  for (const id of ["design-name", "design-save", "design-edit"]) byId(id).disabled = !composed;
  if (composed) await run("design-job", { job: "try", form: composed });
  else clear("design-job");
}

async function loadMenu() {
  clear("design-job");
  byId("steps").hidden = byId("composed").hidden = true;
  const answer = await run("menu-job", { job: "menu", function: byId("function").value });
  if (!answer) return;
  const { operators, outputs } = (menu = /** @type {Menu} */ (answer.menu));
  for (const id of ["operators", "inputs", "outputs", "rules"]) byId(id).replaceChildren();
  offer(
    "operators",
    "radio",
    operators.map((it) => [it.name, it.name, it.detail]),
  );
  offer(
    "outputs",
    "radio",
    outputs.map((it, at) => [String(at), it.name]),
  );
  offerInputs();
  offerRules();
  byId("steps").hidden = byId("composed").hidden = false;
  await compose();
}

/** @type {(form: Form, original?: Form | null) => Promise<string>} */
async function save(form, original = null) {
  const name = await ask("save", { form, original });
  await refresh();
  return `Saved as ${name}`;
}

byId("function").onchange = loadMenu;
byId("operators").onchange = offerInputs;
byId("outputs").onchange = offerRules;
byId("steps").onchange = ({ target }) => target !== byId("k") && compose();
byId("k").oninput = compose;
byId("design-edit").onclick = () => edit({ ...composed, name: byId("design-name").value });
byId("design-save").onclick = async () => {
  const form = { ...composed, name: byId("design-name").value };
  if (await reporting(byId("design-outcome"), () => save(form))) {
    byId("design-name").focus();
    byId("design-save").disabled = true;
  }
};

// The editor

/** The relation of the spec that the editor has open. @type {Form | null} */
let original = null;
/** @type {{form: Form, editable: boolean}[]} */
let relations = [];

const edited = () => Object.fromEntries(FIELDS.map((name) => [name, byId(`edit-${name}`).value]));

/** @type {(own: Form | null) => void} */
function setOriginal(own) {
  original = own;
  byId("edit-name").readOnly = Boolean(own);
  byId("edit-save").textContent = own ? "Save" : "Add to the spec";
  for (const button of all(byId("relations"), "button")) button.ariaCurrent = String(button.value === own?.name);
}

/** @type {(form: Form, own?: Form | null) => void} */
function edit(form, own = null) {
  for (const name of FIELDS) byId(`edit-${name}`).value = form[name] ?? "";
  setOriginal(own);
  byId("edit-outcome").textContent = "";
  clear("edit-job");
  show("editor");
  byId("edit-holds").focus();
  validate();
}

async function validate() {
  const form = edited();
  /** @type {Mistake[]} */
  const mistakes = form.holds.trim() ? await ask("validate", { form }).catch(() => []) : [];
  if (JSON.stringify(form) !== JSON.stringify(edited())) return;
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

byId("editor").oninput = () => {
  byId("edit-outcome").textContent = "";
  validate();
};
byId("edit-new").onclick = () => edit({ name: "new_relation" });
byId("edit-try").onclick = () => run("edit-job", { job: "try", form: edited(), original });
byId("edit-save").onclick = () =>
  reporting(byId("edit-outcome"), async () => {
    const outcome = await save(edited(), original);
    const own = relations.find((it) => outcome === `Saved as ${it.form.name}`)?.form ?? null;
    byId("edit-name").value = own?.name ?? "";
    setOriginal(own);
    return outcome;
  });

// The review, and runs

/** @type {Form[]} */
let found = [];

byId("discover").onclick = async () => {
  found = (await run("review-job", { job: "discover" }))?.forms ?? found;
};
byId("review-job").onclick = async ({ target }) => {
  const { dataset, parentElement: row } = /** @type {HTMLElement} */ (target);
  if (!dataset.action || !row) return;
  const form = found[Number(row.dataset.found)];
  if (dataset.action === "edit") return edit(form);
  const action = () => (dataset.action === "accept" ? save(form) : ask("reject", { form }).then(() => "Rejected"));
  if (!(await reporting(all(row, ".outcome")[0], action))) return;
  const buttons = all(byId("review-job"), "[data-action=accept]");
  (buttons[buttons.indexOf(all(row, "button")[0]) + 1] ?? byId("discover")).focus({ preventScroll: true });
  for (const button of all(row, "button")) button.remove();
};
byId("check").onclick = () => run("run-job", { job: "check" });
byId("score").onclick = () => run("run-job", { job: "score" });

// The spec, which may change in an editor at any time

let functionsSeen = "";

async function refresh() {
  const spec = await ask("spec").catch((error) => messageOf(error));
  Object.assign(byId("trouble"), { hidden: typeof spec !== "string", textContent: spec });
  if (typeof spec === "string") return;
  if (JSON.stringify(spec.relations) !== JSON.stringify(relations) || !byId("relations").firstChild) {
    relations = spec.relations;
    const buttons = relations.map(({ form, editable }) => {
      const onclick = () => edit(form, editable ? form : null);
      const properties = { type: "button", className: "option", value: form.name, onclick };
      return make("button", properties, form.name, make("small", {}, form.holds));
    });
    byId("relations").replaceChildren(
      ...(buttons.length ? buttons : [make("p", { className: "quiet" }, "No relation yet.")]),
    );
    setOriginal(original);
  }
  if (JSON.stringify(spec.functions) === functionsSeen) return;
  functionsSeen = JSON.stringify(spec.functions);
  const chosen = byId("function").value;
  const options = spec.functions.map((/** @type {{name: string, params: string[]}} */ { name, params }) => {
    const label = `${name}(${params.map((it) => it.split(":")[0]).join(", ")})`;
    return make("option", { value: name, selected: name === chosen }, label);
  });
  byId("function").replaceChildren(...options);
  loadMenu();
}

byId("edit-name").value = "new_relation";
show("design");
addEventListener("focus", refresh);
refresh();
