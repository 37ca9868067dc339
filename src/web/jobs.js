// Runs jobs on the server. A panel shows the progress and the result of the job that it started last, and of no other.

import { all, ask, byId, make, messageOf, recall, remember } from "./base.js";

/** @typedef {{job: string} & Record<string, unknown>} Request */
/** @typedef {(result: any, id: number) => void} Receiver */

/** The id of the job that each panel waits for. @type {Map<string, Promise<number>>} */
const awaited = new Map();

/** @type {(panel: string, isBusy: boolean) => void} */
function setBusy(panel, isBusy) {
  all(byId(panel), ".working")[0].hidden = !isBusy;
  byId(panel).ariaBusy = String(isBusy);
}

/** Empties a panel, and stops the job that it waits for. @type {(panel: string) => void} */
export function clear(panel) {
  awaited
    .get(panel)
    ?.then((id) => ask("drop", { id }))
    .catch(() => {});
  awaited.delete(panel);
  remember(panel, null);
  setBusy(panel, false);
  all(byId(panel), ".result")[0].replaceChildren();
}

/** @type {(panel: string, request: Request, receive?: Receiver) => Promise<void>} */
export function run(panel, request, receive = () => {}) {
  clear(panel);
  return follow(panel, request, ask("start", { ...request, keeps_others: true }), receive);
}

/** Goes on with the job that the panel waited for when the page was reloaded, or shows a finished review again.
 * @type {(panel: string, receive?: Receiver) => void} */
export function resume(panel, receive = () => {}) {
  const earlier = recall(panel);
  if (earlier) follow(panel, earlier.request, Promise.resolve(earlier.id), receive);
}

/** @type {(panel: string, request: Request, started: Promise<number>, receive: Receiver) => Promise<void>} */
async function follow(panel, request, started, receive) {
  const [bar, label, cancel, result] = all(byId(panel), ".working > *, .result");
  const isAwaited = () => awaited.get(panel) === started;
  awaited.set(panel, started);
  cancel.onclick = () => started.then((id) => ask("cancel", { id })).catch(() => {});
  label.textContent = "";
  setBusy(panel, true);
  try {
    const id = await started;
    if (isAwaited()) remember(panel, { id, request });
    for (let pause = 30; ; pause = Math.min(2 * pause, 200)) {
      const state = await ask("poll", { id });
      if (!isAwaited()) return;
      if (state.result) {
        result.innerHTML = state.result.html ?? "";
        return receive(state.result, id);
      }
      if (state.verdict && !result.firstChild) result.innerHTML = state.verdict;
      const count = state.done.toLocaleString() + (state.total ? ` of ${state.total.toLocaleString()}` : "");
      label.textContent = state.done ? `${state.step}: ${count}` : state.step;
      if (state.total) Object.assign(bar, { max: state.total, value: state.done });
      else bar.removeAttribute("value");
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } catch (error) {
    if (!isAwaited()) return;
    result.replaceChildren(
      make("pre", { className: "notice bad", role: "alert" }, messageOf(error)),
      make("button", { type: "button", className: "retry", onclick: () => run(panel, request, receive) }, "Try again"),
    );
  } finally {
    if (isAwaited()) {
      awaited.delete(panel);
      // A verdict would be out of date after a reload, but proposals are not.
      if (request.job !== "discover") remember(panel, null);
      setBusy(panel, false);
    }
  }
}
