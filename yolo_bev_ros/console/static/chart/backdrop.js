// What changes slowly: searched water, the graticule and the scale.
import { $ } from "../dom.js";
import { state } from "../state.js";
import { map } from "./map.js";
import { layer } from "./pen.js";

const STEPS_MIN = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800];
const LINE_GAP_PX = 130;
const NAUTICAL_MILE_M = 1852;
const SCALES = [
  ...[2, 5, 10, 20, 50, 100, 200, 500].map((metres) => [metres, `${metres} m`]),
  ...[0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].map((miles) => [miles * NAUTICAL_MILE_M, `${miles} NM`]),
];
const LONGEST_SCALE_PX = 160;

layer($("backdrop"), ["searched"], (pen) => {
  const outlines = state.searched.map((outline) => clockwise(outline.map((place) => pen.pixel(place))));
  pen.lines(outlines, { fill: "searched" }, true);
  drawGraticule(pen);
  drawScale(pen);
});

/** Outlines that wind opposite ways would cancel where they overlap. */
function clockwise(pixels) {
  const area = pixels.reduce((sum, [x, y], index) => sum + (x - pixels.at(index - 1)[0]) * (y + pixels.at(index - 1)[1]), 0);
  return area > 0 ? pixels.reverse() : pixels;
}

function drawGraticule(pen) {
  const [view, style] = [map.getBounds(), { stroke: "graticule", width: 1 }];
  for (const [lat, label] of ticks(view.getSouth(), view.getNorth(), pen.size.y, "NS")) {
    const y = Math.round(pen.pixel([lat, pen.centre.lng])[1]) + 0.5;
    pen.lines([[[0, y], [pen.size.x, y]]], style);
    if (y > 40 && y < pen.size.y - 30) pen.text([6, y - 9], label, "quiet");
  }
  for (const [lon, label] of ticks(view.getWest(), view.getEast(), pen.size.x, "EW")) {
    const x = Math.round(pen.pixel([pen.centre.lat, lon])[0]) + 0.5;
    pen.lines([[[x, 0], [x, pen.size.y]]], style);
    pen.text([x + 5, 12], label, "quiet");
  }
}

function* ticks(fromDeg, toDeg, lengthPx, hemispheres) {
  const leastMin = ((toDeg - fromDeg) * 60 * LINE_GAP_PX) / lengthPx;
  const stepMin = STEPS_MIN.find((step) => step >= leastMin) ?? STEPS_MIN.at(-1);
  for (let index = Math.ceil((fromDeg * 60) / stepMin); index * stepMin <= toDeg * 60; index++) {
    const angleDeg = (index * stepMin) / 60;
    yield [angleDeg, tickLabel(angleDeg, stepMin, hemispheres)];
  }
}

function tickLabel(angleDeg, stepMin, hemispheres) {
  const wrappedDeg = L.Util.wrapNum(angleDeg, [-180, 180], true);
  const thousandths = Math.round(Math.abs(wrappedDeg) * 60000);
  const decimals = Math.max(0, Math.ceil(-Math.log10(stepMin)));
  const degrees = String(Math.floor(thousandths / 60000)).padStart(hemispheres === "NS" ? 2 : 3, "0");
  const minutes = ((thousandths % 60000) / 1000).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${degrees}°${minutes}'${hemispheres[wrappedDeg < 0 ? 1 : 0]}`;
}

function drawScale(pen) {
  const [metres, label] = SCALES.findLast(([metres]) => metres / pen.metresPerPixel <= LONGEST_SCALE_PX) ?? SCALES[0];
  const [left, right, y] = [12, 12 + metres / pen.metresPerPixel, pen.size.y - 12];
  pen.lines([[[left, y - 6], [left, y], [right, y], [right, y - 6]]], { stroke: "ink", width: 2 });
  pen.text([right + 8, y - 3], `${label} · north up`, "ink");
}
