// The designer's page: starts its parts, and has the review and the runs.

import { all, ask, byId, recall, remember, reporting, show } from "./base.js";
import { edit } from "./editor.js";
import { resume, run } from "./jobs.js";
import { change, refresh } from "./spec.js";
import "./steps.js";

/** The relations that discovery proposed. @type {import("./base.js").Form[]} */
let found = [];

/** The job that proposed them, and what has become of each, by its place. @type {{id: number, fates: Record<string, string>}} */
let review = recall("review") ?? { id: 0, fates: {} };

/** @type {import("./jobs.js").Receiver} */
function receiveFound(result, id) {
  found = result.forms;
  if (review.id !== id) review = { id, fates: {} };
  for (const row of all(byId("review-job"), "[data-found]")) {
    const fate = review.fates[row.dataset.found ?? ""];
    if (fate) settle(row, async () => fate);
  }
}

/** @type {(row: HTMLElement, action: () => Promise<string>) => Promise<boolean>} */
async function settle(row, action) {
  const isDone = await reporting(all(row, ".outcome")[0], async () => (review.fates[row.dataset.found ?? ""] = await action()));
  remember("review", review);
  if (isDone) for (const button of all(row, "button")) button.remove();
  return isDone;
}

byId("discover").onclick = () => run("review-job", { job: "discover" }, receiveFound);
byId("review-job").onclick = async ({ target }) => {
  const { dataset, parentElement: row } = /** @type {HTMLElement} */ (target);
  if (!dataset.action || !row) return;
  const form = found[Number(row.dataset.found)];
  if (dataset.action === "edit") return edit(form, form);
  const buttons = all(byId("review-job"), "[data-action=accept]");
  const next = buttons[buttons.indexOf(all(row, "button")[0]) + 1] ?? byId("discover");
  const accept = async () => `Saved as ${await change("save", { form })}`;
  const reject = () => ask("reject", { form }).then(() => "Rejected");
  if (await settle(row, dataset.action === "accept" ? accept : reject)) next.focus({ preventScroll: true });
};
addEventListener("adopted", (event) => {
  const { proposed, name } = /** @type {CustomEvent} */ (event).detail;
  const at = found.findIndex((it) => it.holds === proposed.holds);
  for (const row of all(byId("review-job"), `[data-found="${at}"]`)) settle(row, async () => `Edited, and saved as ${name}`);
});
byId("check").onclick = () => run("run-job", { job: "check" });
byId("score").onclick = () => run("run-job", { job: "score" });

byId("reload").onclick = refresh;
addEventListener("focus", refresh);
show(recall("tab") ?? "design");
resume("review-job", receiveFound);
resume("run-job");
refresh();
