// The caller's key: asked for in a dialog, and kept for as long as the tab.

import { byId } from "./dom.js";

// Two servers may share an origin under different prefixes.
const SLOT = `nearword-key ${location.pathname}`;

export const heldKey = () => sessionStorage.getItem(SLOT);
export const forgetKey = () => sessionStorage.removeItem(SLOT);

/** Resolves to whether a key was given. */
export function askForKey(reason) {
  const [dialog, input] = [byId("lock"), byId("key")];
  byId("lock-reason").textContent = reason;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) sessionStorage.setItem(SLOT, input.value.trim());
      input.value = "";
      resolve(given);
    };
  });
}
