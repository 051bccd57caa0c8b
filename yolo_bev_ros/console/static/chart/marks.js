// What moves: ship, drone, camera footprint, contacts, alerts and the search plan; and the zones.
import { $ } from "../dom.js";
import { isActive, selectedAlert, state, viewedAlert } from "../state.js";
import { layer } from "./pen.js";

const DRIFT_SHOWN_S = 180;
const SHIP = "M0 -17 C6 -10 7 -4 7 2 V14 H-7 V2 C-7 -4 -6 -10 0 -17Z";
const DRONE = "M0 -11 L8 9 L0 4 L-8 9Z";
const VESSEL = "M0 -9 L5 7 H-5Z";
const ARROWHEAD = "M0 0 L5 10 H-5Z";
const DIAMOND = "M0 -7 L7 0 L0 7 L-7 0Z";
const POSSIBLE_LABELS = 12;
const CROSS = "M-14 0 H14 M0 -14 V14";

layer($("marks"), ["situation", "alerts", "possible", "ship_track", "viewedId", "plan", "draftZone"], (pen) => {
  const { situation, alerts, possible, plan, draftZone } = state;
  if (!situation) return;
  const selected = selectedAlert();
  situation.zones.forEach((zone) => drawZone(pen, zone));
  for (const { footprint, searching } of situation.cameras) pen.route(footprint, searching && situation.searching ? { fill: "view-fill", stroke: "view" } : { stroke: "quiet", dash: [4, 4] }, true);
  // While the person is in view, the place to go is the person, and the plan fades.
  if (plan && plan.alert_id === selected?.id) pen.route(plan.waypoints, { stroke: selected.in_view ? "plan-faint" : "plan", dash: [8, 4] });
  if (situation.ship && selected?.position) pen.route([situation.ship.at, selected.position.at], { stroke: "quiet", width: 1, dash: [2, 4] });
  situation.vessels.forEach((vessel) => drawCraft(pen, vessel, VESSEL, "quiet"));
  if (situation.ship) drawShip(pen, situation.ship);
  for (const { drone } of situation.cameras) if (drone) drawCraft(pen, drone, DRONE, "view");
  situation.contacts.filter((contact) => contact.position).forEach((contact) => drawContact(pen, contact));
  possible.filter((contact) => contact.position).forEach((contact) => drawPossible(pen, contact));
  alerts.filter((alert) => alert.position && alert !== selected).forEach((alert) => drawAlert(pen, alert, alert === viewedAlert() && "person-fill"));
  if (selected?.position) drawSelected(pen, selected);
  if (draftZone) drawDraft(pen, draftZone);
  drawLabels(pen, situation, selected);
});

/** The most needed come first, and so get the room. */
function drawLabels(pen, { ship, cameras, contacts, vessels }, selected) {
  for (const alert of new Set([selected, viewedAlert()])) {
    const words = `${alert?.test ? "TEST " : ""}MOB ${alert?.id}${alert?.selected && state.alerts.length > 1 ? ", selected" : ""}`;
    if (alert?.position) pen.label(pen.pixel(alert.position.at), words, "person", 14);
  }
  if (ship) pen.label(pen.pixel(ship.at), "Ship", "ink", 17);
  for (const { id, drone } of cameras) if (drone) pen.label(pen.pixel(drone.at), id || "Drone", "view", 12);
  for (const { id, position } of state.possible.slice(-POSSIBLE_LABELS)) {
    if (position) pen.label(pen.pixel(position.at), `Possible ${id}`, "caution", 9);
  }
  for (const kind of ["suppressed", "object", "muted"]) {
    for (const { name, position } of contacts.filter((contact) => contact.state === kind && contact.position)) {
      const words = { suppressed: "suppressed", muted: "closed", object: name.replaceAll("_", " ") }[kind];
      pen.label(pen.pixel(position.at), words, kind === "suppressed" ? "caution" : "quiet", 7);
    }
  }
  for (const { at, name } of vessels) pen.label(pen.pixel(at), name, "quiet", 11);
}

function drawZone(pen, { name, corners, useless }) {
  pen.route(corners, { fill: !useless && "zone-fill", stroke: "zone", dash: [6, 3] }, true);
  const [x, y] = corners.map((corner) => pen.pixel(corner)).reduce((top, pixel) => (pixel[1] < top[1] ? pixel : top));
  pen.text([x, y - 10], `${useless ? "Too small, still alarms" : "No alarms"}: ${name}`, "zone", "center");
}

function drawDraft(pen, corners) {
  pen.route(corners, { fill: "zone-fill", stroke: "zone", width: 2 }, true);
  corners.forEach((corner) => pen.circle(pen.pixel(corner), 5, { fill: "zone" }));
  pen.symbol([pen.size.x / 2, pen.size.y / 2], CROSS, 0, { stroke: "ink" });
}

/** With no compass, the hull points along her course. */
function drawShip(pen, { at, heading_deg: headingDeg, course_deg: courseDeg, speed_mps: speedMps }) {
  pen.route([...state.ship_track, at], { stroke: "track", width: 2 });
  const courseRad = (courseDeg * Math.PI) / 180;
  if (courseDeg !== null) drawDrift(pen, pen.pixel(at), [speedMps * Math.sin(courseRad), speedMps * Math.cos(courseRad)], "quiet");
  drawCraft(pen, { at, heading_deg: headingDeg ?? courseDeg }, SHIP, "ink");
}

function drawPossible(pen, { position }) {
  const pixel = pen.pixel(position.at);
  pen.ellipse(position, { stroke: "graticule", width: 1 });
  pen.symbol(pixel, DIAMOND, 0, { fill: "possible", stroke: "sea" });
  pen.keepClear(pixel, 7);
}

function drawCraft(pen, { at, heading_deg: headingDeg }, shape, colour) {
  const [x, y] = pen.pixel(at);
  if (headingDeg === null) pen.circle([x, y], 8, { fill: colour, stroke: "sea" });
  else pen.symbol([x, y], shape, headingDeg, { fill: colour, stroke: "sea" });
  pen.keepClear([x, y], 10);
}

function drawContact(pen, { state: kind, position }) {
  const pixel = pen.pixel(position.at);
  const mayBeInNeed = kind === "tentative" || kind === "suppressed";
  if (mayBeInNeed) pen.ellipse(position, { stroke: "graticule", width: 1 });
  pen.circle(pixel, 3.5, { stroke: mayBeInNeed ? "caution" : "quiet", width: 2 });
  pen.keepClear(pixel, 4);
}

function drawAlert(pen, alert, fill) {
  const pixel = pen.pixel(alert.position.at);
  pen.ellipse(alert.position, { fill, stroke: fill ? "person" : "person-faint", dash: alert.in_view ? [] : [5, 4] });
  drawDrift(pen, pixel, alert.drift_mps, fill ? "person" : "person-faint");
  pen.keepClear(pixel, 5);
  pen.circle(pixel, 5, isActive(alert) ? { fill: "person", stroke: "sea" } : { fill: "sea", stroke: "person", width: 3 });
}

function drawSelected(pen, alert) {
  const [x, y] = pen.pixel(alert.position.at);
  drawAlert(pen, alert, "person-fill");
  pen.circle([x, y], 11, { stroke: "person", width: 2 });
}

function drawDrift(pen, [x, y], driftMps, colour) {
  const [east, north] = driftMps.map((speed) => (speed * DRIFT_SHOWN_S) / pen.metresPerPixel);
  if (Math.hypot(east, north) < 18) return;
  pen.lines([[[x, y], [x + east, y - north]]], { stroke: colour });
  pen.symbol([x + east, y - north], ARROWHEAD, (Math.atan2(east, north) * 180) / Math.PI, { fill: colour });
}
