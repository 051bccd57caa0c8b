// Leaflet gives the chart its panning, zooming and tiles. What lies on the sea is drawn on two canvases above it.
import { $, setText } from "../dom.js";
import { on } from "../state.js";

const MAX_ZOOM = 21;

// Leaflet drops the arrow keys that are pressed while it glides.
class StillMap extends L.Map {
  panBy(offset, options) {
    return super.panBy(offset, { ...options, animate: false });
  }
}

export const map = new StillMap("chart", {
  center: [0, 0],
  zoom: 16,
  minZoom: 3,
  maxZoom: MAX_ZOOM,
  zoomSnap: 0.25,
  zoomControl: false,
  attributionControl: false,
  doubleClickZoom: false,
  zoomAnimation: false,
  fadeAnimation: false,
  inertia: false,
  trackResize: false,
  keyboardPanDelta: 40,
});

new ResizeObserver(() => $("chart").clientWidth && map.invalidateSize({ animate: false })).observe($("chart"));

/** The same place, on the side of the antimeridian that is nearer to `longitude`. */
export function near([lat, lon], longitude = map.getCenter().lng) {
  return [lat, lon + 360 * Math.round((longitude - lon) / 360)];
}

let tiles = null;
on(["setup"], ({ setup: { chart } }) => {
  tiles?.remove();
  tiles = chart && L.tileLayer("tiles/{z}/{x}/{y}", { minZoom: chart.min_zoom, maxNativeZoom: chart.max_zoom, maxZoom: MAX_ZOOM });
  tiles?.addTo(map);
  // Credits are often HTML, of which only the words are wanted.
  setText($("chart-credit"), chart?.credit.replace(/<[^>]*>/g, "").replaceAll("&copy;", "©") ?? "");
});
