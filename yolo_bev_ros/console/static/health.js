// Whether the sea is being watched: one line for a glance, then each check and the two fixes.
import { $, setAttribute, setRows, setText, show } from "./dom.js";
import { isActive, on, state, update } from "./state.js";
import { clock } from "./time.js";

const LEVELS = ["error", "warn", "ok"];
const SYMBOLS = { error: "✕", warn: "!", ok: "✓" };
const LOST = "node lost";

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const nameOf = (check) => sentence(check.name.replaceAll("_", " "));
const listed = (checks) => checks.map((check) => `${nameOf(check)}: ${check.message}`).join(" · ");
const atLevel = (level) => state.situation?.checks.filter((check) => check.level === level) ?? [];

const shipText = ({ text, heading, course }) =>
  [text.join("  "), heading && `heading ${heading}`, course && `course ${course}`].filter(Boolean).join(" · ");

const cameraLost = () => state.situation.cameras.every((camera) => camera.lost);

function summary({ situation, lost }) {
  if (lost) return ["lost", "NO CONNECTION TO THE NODE", `${situation ? `Last heard ${clock(situation.time_s)} UTC. ` : ""}${lost}`];
  const [errors, warnings] = [atLevel("error"), atLevel("warn")];
  const standby = situation.standby ? "STANDBY · " : "";
  if (cameraLost()) return ["error", `${standby}CAMERA LOST: THE SEA IS NOT BEING WATCHED`, listed(errors)];
  if (errors.length) return ["error", `${standby}FAULT${situation.searching ? "" : ": NOT SEARCHING"}`, listed(errors)];
  if (situation.standby) return ["standby", "STANDBY: people in view raise no alarm", "Press Standby again to resume the watch."];
  const disarmed = warnings.find((check) => check.name === "alerting");
  if (disarmed) return ["standby", "NOT ARMED", sentence(disarmed.message)];
  if (!situation.searching) return ["warn", "Not searching", listed(warnings)];
  if (warnings.length) return ["warn", "Watching, with warnings", listed(warnings)];
  return ["ok", "Watching", "The camera, the detector and the position are working."];
}

on(["situation", "lost"], () => {
  const [level, title, detail] = summary(state);
  document.body.classList.toggle("lost", Boolean(state.lost));
  setAttribute($("status"), "data-level", level);
  setText($("status-title"), title);
  setText($("status-detail"), detail);
});

on(["situation"], ({ situation: { drone, ship } }) => {
  setText($("drone-fix"), drone ? `${drone.text.join("  ")} · height ${drone.height}` : "No position");
  setText($("ship-fix"), ship ? shipText(ship) : "No position");
  setRows($("checks"), "check-row", LEVELS.flatMap(atLevel), (check) => check.name, (row, check) => {
    setAttribute(row, "data-level", check.level);
    setAttribute(row, "title", check.message);
    setText(row.querySelector("i"), SYMBOLS[check.level]);
    setText(row.querySelector("b"), nameOf(check));
    setText(row.querySelector("span"), check.message);
  });
});

// A fault sounds until it ends or is silenced. Those that the page opens to, or that come in standby, are only shown.
let known = null;

function faults() {
  return state.lost ? [LOST] : atLevel("error").map((check) => check.name);
}

on(["situation", "lost"], ({ situation, lost }) => {
  const now = faults();
  known = known === null || (situation?.standby && !lost) ? now : known.filter((name) => now.includes(name));
  const faultSounding = now.length > known.length;
  if (faultSounding !== state.faultSounding) update({ faultSounding });
});

on(["faultSounding", "lost", "alerts", "mutedWhileLost"], ({ faultSounding, lost, alerts, mutedWhileLost }) => {
  show($("silence"), faultSounding || (lost && !mutedWhileLost && alerts.some(isActive)));
});

// With no node, nothing can be acknowledged; the alarm sounds again when the node is back.
$("silence").onclick = () => {
  known = faults();
  update({ faultSounding: false, mutedWhileLost: Boolean(state.lost) });
};
