// Gets a game's review from the arena, which may have to queue it and work it out first.

/** @import { Findings } from "./findings.js" */

const SHORTEST_POLL_MS = 700;
const LONGEST_POLL_MS = 5000;

/** @type {(url: string, method: string) => Promise<Record<string, any>>} */
async function reviewState(url, method) {
  try {
    return await (await fetch(url, { method, signal: AbortSignal.timeout(20_000) })).json();
  } catch {
    return { error: "The arena is not answering." };
  }
}

/**
 * Throws a sentence for the visitor.
 * @param {string} url
 * @param {boolean} asking Otherwise no work is started, and there may be no review.
 * @param {(words: string) => void} waiting
 * @returns {Promise<Findings | undefined>}
 */
export async function fetchReview(url, asking, waiting) {
  let method = asking ? "POST" : "GET";
  for (;;) {
    const { state, place = 0, review, error } = await reviewState(url, method);
    if (error) throw new Error(error);
    if (review || (state === "none" && !asking)) return review;
    waiting(place ? `Waiting: number ${place} in the queue.` : "Working out every move…");
    // A site that has restarted has forgotten its queue.
    method = state === "none" ? "POST" : "GET";
    const pause = Math.min(LONGEST_POLL_MS, SHORTEST_POLL_MS * (place + 1));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
