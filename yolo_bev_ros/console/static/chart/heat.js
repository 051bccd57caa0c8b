// Where the missing may be, as the bands that hold 50, 80 and 95% of the probability; and the routes of further drones.
import { $ } from "../dom.js";
import { state } from "../state.js";
import { layer } from "./pen.js";

const FILLS = ["heat-50", "heat-80", "heat-95"];

layer($("heat"), ["search"], (pen) => {
  if (state.search?.map) drawBands(pen, state.search.map);
  for (const route of state.search?.other_routes ?? []) pen.route(route, { stroke: "plan", dash: [2, 5] });
});

function drawBands(pen, { south_west: corner, cell_m: cellM, bands }) {
  const [[left, bottom], cellPx] = [pen.pixel(corner), cellM / pen.metresPerPixel];
  const outline = ([row, column, count]) =>
    [[0, 0], [count, 0], [count, 1], [0, 1]].map(([east, north]) => [left + (column + east) * cellPx, bottom - (row + north) * cellPx]);
  bands.forEach((runs, index) => pen.lines(runs.map(outline), { fill: FILLS[index] }, true));
}
