// What all parts of the page use. Only views that mumt rendered become markup; all other text is set as text.

/** A relation as the editor's fields have it. @typedef {Record<string, string>} Form */

const token = new URLSearchParams(location.search).get("token") ?? "";

/** @type {(id: string) => HTMLInputElement} */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {(root: ParentNode, selector: string) => HTMLInputElement[]} */
export const all = (root, selector) => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(action: string, body?: object) => Promise<any>} */
export async function ask(action, body = {}) {
  const request = { method: "POST", headers: { "X-Mumt-Token": token }, body: JSON.stringify(body) };
  const reply = await fetch(`/api/${action}`, request).catch(() => {
    throw new Error("mumt design is no longer running.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Shows what an action came to, and returns whether it went well. A click while it is under way does nothing.
 * @type {(place: HTMLElement, action: () => Promise<string>) => Promise<boolean>} */
export async function reporting(place, action) {
  if (place.ariaBusy === "true") return false;
  place.ariaBusy = "true";
  const [isDone, text] = await action().then(
    (it) => [true, `✓ ${it}`],
    (error) => [false, `✗ ${messageOf(error)}`],
  );
  Object.assign(place, { textContent: text, className: `outcome ${isDone ? "good" : "bad"}`, ariaBusy: "false" });
  return Boolean(isDone);
}

/** Keeps a value for when this tab is reloaded. @type {(key: string, value: unknown) => void} */
export function remember(key, value) {
  try {
    sessionStorage.setItem(`${token} ${key}`, JSON.stringify(value));
  } catch {
    // A browser may refuse storage, and all but reloading works without.
  }
}

/** @type {(key: string) => any} */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`${token} ${key}`) ?? "null");
  } catch {
    return null;
  }
}

const tabs = all(document, "[role=tab]");

/** @type {(id: string) => void} */
export function show(id) {
  for (const tab of tabs) {
    const isShown = tab.id === `tab-${id}`;
    Object.assign(tab, { ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1 });
    byId(tab.id.slice(4)).hidden = !isShown;
  }
  remember("tab", id);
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
