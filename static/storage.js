// Stores values in localStorage, or in this page's memory where the browser refuses that.

/** @type {Map<string, string>} */
const unsaved = new Map();

/** @param {string} prefix */
export function recall(prefix) {
  let saved = {};
  try {
    saved = { ...localStorage };
  } catch {
    // The browser blocks storage, so every value is in `unsaved`.
  }
  return new Map([...Object.entries(saved), ...unsaved].filter(([key]) => key.startsWith(prefix)));
}

/**
 * @param {string} key
 * @param {string} [value] None removes it.
 */
export function store(key, value) {
  unsaved.delete(key);
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch {
    if (value) unsaved.set(key, value);
  }
}
