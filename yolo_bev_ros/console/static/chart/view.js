// Which part of the sea the chart shows. It moves only when it must, and not at all once the officer has moved it.
import { $, enable, press, show } from "../dom.js";
import { on, state, update, viewedAlert } from "../state.js";
import { map, near } from "./map.js";

const LEAST_SPAN_M = 150;
const MARGIN = 0.2;
const TAP_RADIUS_PX = 24;

let following = "all";
let fitting = false;

function places() {
  const { situation, alerts, possible, plan } = state;
  const viewed = viewedAlert();
  const around = ({ position }) => (position ? [[position.at, 2 * position.ellipse[0]]] : []);
  if (following === "alert" && viewed?.position) {
    const route = plan?.alert_id === viewed.id && !viewed.in_view ? plan.waypoints : [];
    return [...around(viewed), ...route.map((at) => [at, 0])];
  }
  const craft = [situation?.drone, situation?.ship].filter(Boolean);
  return [...[...alerts, ...possible].flatMap(around), ...craft.map(({ at }) => [at, 0])];
}

function fit(always) {
  const wanted = places();
  if (wanted.length) show($("chart-empty"), false);
  if (!following || !wanted.length || !$("chart").clientWidth) return;
  const [, longitude] = near(wanted[0][0]);
  const bounds = L.latLngBounds([]);
  for (const [at, spanM] of wanted) bounds.extend(L.latLng(near(at, longitude)).toBounds(Math.max(spanM, LEAST_SPAN_M)));
  const zoom = map.getBoundsZoom(bounds.pad(MARGIN));
  if (!always && map.getBounds().contains(bounds) && zoom - map.getZoom() < 1) return;
  fitting = true;
  map.setView(bounds.getCenter(), zoom, { animate: false });
  fitting = false;
}

export function follow(what) {
  following = what;
  press($("fit-all"), what === "all");
  press($("fit-alert"), what === "alert");
  fit(true);
}

// Someone new in the water must not be off the edge of a chart that was left zoomed in.
on(["newAlarm"], () => follow("all"));
on(["alerts"], ({ alerts }) => following === "alert" && !alerts.length && follow("all"));
on(["situation", "viewedId"], () => {
  enable($("fit-alert"), viewedAlert()?.position);
  fit(false);
});

map.on("dragstart zoomstart", () => fitting || follow(null));
map.on("keydown", ({ originalEvent }) => originalEvent.key.startsWith("Arrow") && follow(null));
map.on("click", ({ containerPoint }) => {
  const distancePx = (alert) => map.latLngToContainerPoint(near(alert.position.at)).distanceTo(containerPoint);
  const [nearest] = [...state.alerts, ...state.possible].filter((alert) => alert.position).sort((a, b) => distancePx(a) - distancePx(b));
  if (!nearest || distancePx(nearest) > TAP_RADIUS_PX || state.draftZone) return;
  update(state.alerts.includes(nearest) ? { viewedId: nearest.id } : { tappedPossibleId: nearest.id });
});

$("fit-all").onclick = () => follow("all");
$("fit-alert").onclick = () => follow("alert");
$("zoom-in").onclick = () => map.zoomIn();
$("zoom-out").onclick = () => map.zoomOut();
