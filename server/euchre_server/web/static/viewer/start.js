// Starts what the page asks for: TV, a game from the arena, or the game that the page holds.
import { fetchJson, showNotice } from "./elements.js";
import { Replay } from "./replay.js";
import { runTv } from "./tv.js";

/** @param {HTMLElement} root */
async function start(root) {
  const { tv, frames } = root.dataset;
  if (tv) return runTv(root, tv);
  showNotice(root, "Dealing…");
  try {
    const held = document.getElementById("viewer-game")?.textContent ?? "";
    new Replay(root, frames ? await fetchJson(frames) : JSON.parse(held));
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    showNotice(root, `The game could not be shown: ${why}. Reload the page to try again.`);
  }
}

start(/** @type {HTMLElement} */ (document.getElementById("viewer")));
