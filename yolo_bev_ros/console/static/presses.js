// A double tap or a held key is one press. The rest must not undo it, or land on a button that has taken its place.
const SETTLE_MS = 600;
const SAME_PLACE_PX = 16;
const ALWAYS_TAKEN = "#raise button, #zoom-in, #zoom-out, #zone-undo"; // these are meant to be pressed again

let last = null;

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || !event.detail) return; // from the keyboard
  const isSecond = last && event.timeStamp - last.atMs < SETTLE_MS && Math.hypot(event.x - last.x, event.y - last.y) < SAME_PLACE_PX;
  if ((event.detail > 1 || (isSecond && button !== last.button)) && !button.matches(ALWAYS_TAKEN)) {
    event.stopPropagation();
    event.preventDefault();
  } else last = { button, atMs: event.timeStamp, x: event.x, y: event.y };
}, true);

addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);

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
