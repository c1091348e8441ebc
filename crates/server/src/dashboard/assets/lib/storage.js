// What the browser remembers. Essay text, drafts and the key stay with the tab; only preferences outlive it.

/** A browser may refuse storage, or run out of it. Then the page works, and forgets on a reload. @param {() => Storage} open */
function shelf(open) {
  /** @type {Map<string, unknown>} */
  const unsaved = new Map();
  return {
    /** @param {string} name @returns {any} */
    read(name) {
      if (unsaved.has(name)) return unsaved.get(name);
      try {
        return JSON.parse(open().getItem(`essaylens:${name}`) ?? 'null');
      } catch {
        return null;
      }
    },
    /** Null removes it. @param {string} name @param {unknown} value */
    write(name, value) {
      try {
        if (value === null) open().removeItem(`essaylens:${name}`);
        else open().setItem(`essaylens:${name}`, JSON.stringify(value));
        unsaved.delete(name);
      } catch {
        unsaved.set(name, value);
      }
    },
    clear() {
      unsaved.clear();
      try {
        open().clear();
      } catch {
        // Then nothing was stored.
      }
    },
  };
}

export const tabStorage = shelf(() => sessionStorage);
export const preferences = shelf(() => localStorage);
