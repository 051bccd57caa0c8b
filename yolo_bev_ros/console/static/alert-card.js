// The one alert that is shown in full.
import { $, setAttribute, setText, show } from "./dom.js";
import { command } from "./link.js";
import { fillPortrait, showPictures } from "./pictures.js";
import { settling } from "./presses.js";
import { candidatesOf, isActive, nowFor, on, selectedAlert, state, update, viewedAlert } from "./state.js";
import { clock, duration } from "./time.js";

const card = settling();
let activeBefore = new Set();

const urgency = (alert) => 8 * !alert.test + 4 * isActive(alert) + 2 * (candidatesOf(alert).length > 0) + alert.selected;
const mostUrgent = (alerts) => alerts.reduce((best, alert) => (!best || urgency(alert) > urgency(best) ? alert : best), null);

/** The card stays with the officer's choice until that is closed, or another alert sounds. */
on(["alerts"], ({ alerts, viewedId }) => {
  const sounding = alerts.filter((alert) => isActive(alert) && !activeBefore.has(alert.id));
  activeBefore = new Set(alerts.filter(isActive).map(({ id }) => id));
  const newAlarm = mostUrgent(sounding);
  const carriesOn = alerts.find((alert) => alert.joined.includes(viewedId));
  // A page that has just opened shows a real alert before a drill.
  const next = (viewedId && newAlarm) || (viewedAlert() ?? carriesOn ?? mostUrgent(alerts));
  if ((next?.id ?? null) !== viewedId) update({ viewedId: next?.id ?? null });
  if (newAlarm) update({ newAlarm });
});

on(["newAlarm"], () => [window, $("alerts")].forEach((scrolled) => scrolled.scrollTo(0, 0)));

on(["alerts", "viewedId", "situation", "lost"], ({ alerts, lost }) => {
  const alert = viewedAlert();
  show($("card"), alert);
  // The list above the card moves its buttons as it grows and shrinks.
  card.note(alert && `${alert.id} ${candidatesOf(alert).map(({ id }) => id)} ${Math.min(alerts.length, 4)}`);
  if (!alert) return;
  setText($("card-id"), `Alert ${alert.id} · ${alert.manual ? "reported for" : "first seen"} ${clock(alert.first_seen_s)} UTC`);
  show($("card-test"), alert.test);
  setText($("card-test"), `${alert.test}. Not a real alert.`);
  fillPortrait($("portrait"), alert);
  show($("show-pictures"), alert.picture);
  setText($("bearing"), alert.bearing ?? "unknown");
  setText($("range"), alert.range ?? "unknown");
  setText($("in-water"), duration(nowFor(alert) - alert.first_seen_s));
  setText($("position"), alert.position ? alert.position.text.join("  ") : "NO POSITION");
  setText($("position-note"), positionNote(alert));
  setText($("sighting"), lost ? `NOT CURRENT: as at ${clock(alert.updated_s)} UTC` : sighting(alert));
  setAttribute($("sighting"), "class", alert.in_view && !lost ? "good" : "caution");
  setText($("card-note"), alert.note);
  setText($("selection-text"), selection(alert));
  setAttribute($("selection"), "data-selected", alert.selected);
  show($("select"), !alert.selected && alert.position);
});

function positionNote({ position, drift, camera_bearing, manual, beacon }) {
  if (position) return `Within ${position.within} (95%)${drift ? ` · drift ${drift}` : ""}`;
  if (camera_bearing) return `Seen on a bearing of ${camera_bearing} from the drone.`;
  if (beacon) return "It has given no position yet.";
  return manual ? "The ship's position at that time is not known." : "Seen in the video, but the place is not known.";
}

function sighting(alert) {
  if (alert.in_view) return "In view of the drone";
  const unseen = alert.seen ? `Out of sight ${duration(nowFor(alert) - alert.last_seen_s)}` : "Not yet seen";
  return alert.position ? `${unseen}: position predicted` : unseen;
}

function selection(alert) {
  if (alert.selected) return "SELECTED: the datum and the plan are for this alert";
  return selectedAlert() ? `Not selected: the datum and the plan are for ${selectedAlert().id}` : "No datum and no plan";
}

/** Sends a command about the alert on the card, unless the press was meant for the card before. */
export async function answer(name, details = {}) {
  if (!card.isSettled()) return;
  await command(name, { id: state.viewedId, ...details });
}

$("rescued").onclick = () => answer("rescued");
$("false-alarm").onclick = () => answer("false_alarm");
$("select").onclick = () => answer("select");
$("show-pictures").onclick = $("portrait").onclick = () => viewedAlert().picture && showPictures(state.viewedId);
