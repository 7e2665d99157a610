// Light or dark is the reader's choice and not the view's, so the browser keeps it and the address does not.
import { byId } from "./dom.js";

const THEME_KEY = "corosize-theme";

/**
 * A page that a CI service shows in a sandbox has no storage.
 * @param {(storage: Storage) => void} action
 */
function withStorage(action) {
  try {
    action(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function startTheme() {
  const style = document.documentElement.style;
  withStorage((storage) => (style.colorScheme = storage.getItem(THEME_KEY) || ""));
  byId("theme").onclick = () => {
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  };
}
