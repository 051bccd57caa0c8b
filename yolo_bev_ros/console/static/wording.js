// What several panels say of an alert or a possible contact.
import { nowFor } from "./state.js";
import { duration } from "./time.js";

export const counted = (count, one, several = `${one}s`) => `${count} ${count === 1 ? one : several}`;

export function whereabouts({ range, bearing, position }) {
  return range ? `${bearing}  ${range}` : (position?.text.join(" ") ?? "No position");
}

export function lastSeen(alert) {
  if (alert.in_view) return "in view";
  return alert.seen ? `seen ${duration(nowFor(alert) - alert.last_seen_s)} ago` : `fell ${duration(nowFor(alert) - alert.first_seen_s)} ago`;
}
