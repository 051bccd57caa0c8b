// The alarm's heading, and the one alert that is shown in full.
import { $, enable, setAttribute, setText, show } from "./dom.js";
import { command } from "./link.js";
import { isActive, on, selectedAlert, state, update } from "./state.js";
import { clock, duration } from "./time.js";

const SETTLE_MS = 600; // a tap that was meant for the card before must not close this one
const JUST_CLOSED_S = 300;
let shown = { id: null, sinceMs: 0 };
let activeBefore = new Set();

const urgency = (alert) => (alert.test ? 0 : 2) + (isActive(alert) ? 1 : 0);

/** The card stays with the officer's choice until it is closed, or something more urgent sounds. */
on(["alerts"], ({ alerts }) => {
  const current = selectedAlert();
  const rivals = current ? alerts.filter((alert) => isActive(alert) && !activeBefore.has(alert.id)) : alerts;
  const best = rivals.reduce((best, alert) => (!best || urgency(alert) > urgency(best) ? alert : best), current);
  activeBefore = new Set(alerts.filter(isActive).map((alert) => alert.id));
  if ((best?.id ?? null) !== state.selectedId) update({ selectedId: best?.id ?? null });
});

on(["alerts", "lost", "situation"], ({ alerts, lost, situation }) => {
  const [active, tests] = [alerts.filter(isActive).length, alerts.filter((alert) => alert.test).length];
  const alarm = tests === alerts.length ? "TEST: MAN OVERBOARD" : "MAN OVERBOARD";
  const title = alerts.length ? alarm : lost || !situation ? "Alerts unknown" : "No open alerts";
  setAttribute($("alerts"), "data-state", active ? "active" : alerts.length ? "acknowledged" : "none");
  setText($("alarm-title"), title);
  setText($("alarm-count"), countText(alerts.length, active, tests));
  setText($("acknowledge"), active > 1 ? `Acknowledge all ${active}` : active ? "Acknowledge" : "Acknowledged");
  enable($("acknowledge"), active);
});

function countText(open, active, tests) {
  if (open < 2) return open ? (active ? "Not acknowledged" : "Acknowledged, still open") : "";
  const ofWhich = tests && tests < open ? ` (${tests} test)` : "";
  return `${open} alerts${ofWhich}, ${active ? `${active} not acknowledged` : "all acknowledged"}`;
}

on(["alerts", "selectedId", "situation", "lost"], ({ situation, lost }) => {
  const alert = selectedAlert();
  show($("card"), alert);
  if (!alert) return;
  if (alert.id !== shown.id) shown = { id: alert.id, sinceMs: performance.now() };
  const nowS = Math.max(alert.updated_s, situation?.time_s ?? 0);
  show($("card-test"), alert.test);
  setText($("card-test"), `${alert.test}. Not a real alert.`);
  show($("picture"), alert.picture);
  setAttribute($("picture"), "src", alert.picture);
  setText($("no-picture"), alert.picture ? "" : alert.beacon ?? (alert.manual ? "Raised by hand" : "No picture"));
  setText($("bearing"), alert.bearing ?? "unknown");
  setText($("range"), alert.range ?? "unknown");
  setText($("in-water"), duration(nowS - alert.first_seen_s));
  setText($("position"), alert.position ? alert.position.text.join("  ") : "NO POSITION");
  setText($("position-note"), positionNote(alert));
  setText($("sighting"), lost ? `NOT CURRENT: as at ${clock(alert.updated_s)} UTC` : sighting(alert, nowS));
  setAttribute($("sighting"), "class", alert.in_view && !lost ? "good" : "caution");
  setText($("card-id"), `Alert ${alert.id} · ${alert.manual ? "reported for" : "first seen"} ${clock(alert.first_seen_s)} UTC`);
});

function positionNote({ position, drift, camera_bearing, manual, beacon }) {
  if (position) return `Within ${position.within} (95%)${drift ? ` · drift ${drift}` : ""}`;
  if (camera_bearing) return `Seen on a bearing of ${camera_bearing} from the drone.`;
  if (beacon) return "It has given no position yet.";
  return manual ? "The ship's position at that time is not known." : "Seen in the video, but the place is not known.";
}

function sighting(alert, nowS) {
  if (alert.in_view) return alert.found_again ? "FOUND AGAIN: in view of the drone" : "In view of the drone";
  const unseen = alert.manual && !alert.picture ? "Not yet seen" : `Out of sight ${duration(nowS - alert.last_seen_s)}`;
  return alert.position ? `${unseen}: position predicted` : unseen;
}

// An alert never just vanishes, whoever closed it.
on(["closed", "situation"], ({ closed, situation }) => {
  const alert = closed.at(-1);
  show($("just-closed"), alert && situation && situation.time_s - alert.updated_s < JUST_CLOSED_S);
  if (alert) setText($("just-closed-text"), `${alert.state_text}: alert ${alert.id}, ${clock(alert.updated_s)} UTC`);
});

function close(outcome, event) {
  if (event.detail > 1 || performance.now() - shown.sinceMs < SETTLE_MS) return;
  command(outcome, { id: shown.id });
}

$("acknowledge").onclick = () => command("acknowledge", { ids: [...activeBefore] });
$("rescued").onclick = (event) => close("rescued", event);
$("false-alarm").onclick = (event) => close("false_alarm", event);
$("undo").onclick = () => command("reopen", { id: state.closed.at(-1).id });
