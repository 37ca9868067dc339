// Runs one piece of a test. mumt appends the pieces, and a `replay` that picks one by its number.

/**
 * `value`, `error` or, if the piece could not be set up, `unready`; and then what it gave.
 * @param {(show: (expression: () => any) => Promise<any[]>) => Promise<any[]>} script
 */
// eslint-disable-next-line no-unused-vars
async function mumtOutcomeOf(script) {
  const MOST_ITEMS = 200;
  const show = async (/** @type {() => any} */ expression) => {
    try {
      const result = await expression();
      if (typeof result?.next !== "function" || !(Symbol.iterator in result)) return ["value", result];
      const items = [];
      for (const item of result) if (items.push(item) === MOST_ITEMS) break;
      return ["value", items];
    } catch (error) {
      if (error instanceof ReferenceError) throw error;
      return ["error", String(error)];
    }
  };
  try {
    return await script(show);
  } catch (error) {
    return ["unready", String(error).split("\n")[0]];
  }
}
