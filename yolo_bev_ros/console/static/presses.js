// Keeps a press that was meant for one button from landing on another, which has just taken its place.
const SETTLE_MS = 600;
const SAME_PLACE_PX = 16;
const ALWAYS_TAKEN = "#raise button"; // these never move, and no alarm must be dropped

let last = null;

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || !event.detail) return; // from the keyboard
  const isSecond = last && event.timeStamp - last.atMs < SETTLE_MS && Math.hypot(event.x - last.x, event.y - last.y) < SAME_PLACE_PX;
  if (isSecond && button !== last.button && !button.matches(ALWAYS_TAKEN)) {
    event.stopPropagation();
    event.preventDefault();
  } else last = { button, atMs: event.timeStamp, x: event.x, y: event.y };
}, true);

/** For buttons whose meaning the node can change: note(meaning) as they are drawn, and ask isSettled() when pressed. */
export function settling() {
  let shown = { meaning: null, sinceMs: 0 };
  return {
    note(meaning) {
      if (meaning !== shown.meaning) shown = { meaning, sinceMs: performance.now() };
    },
    isSettled: () => performance.now() - shown.sinceMs >= SETTLE_MS,
  };
}
