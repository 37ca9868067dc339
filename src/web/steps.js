// The four steps from which a relation is composed.

import { all, ask, byId, make, messageOf, reporting } from "./base.js";
import { edit } from "./editor.js";
import { clear, run } from "./jobs.js";
import { change, onChange, spec } from "./spec.js";

/** @typedef {import("./base.js").Form} Form */
/** @typedef {{name: string, detail: string}} Item */
/** @typedef {{operators: (Item & {inputs: number[]})[], inputs: Item[], outputs: {name: string, rules: Item[]}[]}} Menu */

/** @type {Menu | null} */
let menu = null;
/** The job that made the menu. */
let menuId = 0;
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
  clear("design-job");
  const answer = await ask("compose", { function: byId("function").value, id: menuId, ...choice }).catch((error) => ({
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
}

function loadMenu() {
  compositions++;
  clear("design-job");
  byId("steps").hidden = byId("composed").hidden = true;
  run("menu-job", { job: "menu", function: byId("function").value }, showMenu);
}

/** @type {import("./jobs.js").Receiver} */
function showMenu(answer, job) {
  menuId = job;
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
  compose();
}

byId("function").onchange = loadMenu;
byId("operators").onchange = offerInputs;
byId("outputs").onchange = offerRules;
byId("steps").onchange = ({ target }) => target !== byId("k") && compose();
byId("k").oninput = compose;
byId("design-edit").onclick = () => edit({ ...composed, name: byId("design-name").value });
byId("design-save").onclick = async () => {
  const form = { ...composed, name: byId("design-name").value };
  const turn = compositions;
  if ((await reporting(byId("design-outcome"), async () => `Saved as ${await change("save", { form })}`)) && turn === compositions) {
    byId("design-name").focus();
    byId("design-save").disabled = true;
  }
};

onChange.functions = () => {
  const chosen = byId("function").value;
  const options = spec.functions.map(({ name, params }) => {
    const label = `${name}(${params.map((it) => it.split(":")[0]).join(", ")})`;
    return make("option", { value: name, selected: name === chosen }, label);
  });
  byId("function").replaceChildren(...options);
  loadMenu();
};
