// Draws on a canvas over the chart, in latitude and longitude.
import { on } from "../state.js";
import { map, near } from "./map.js";

export const EQUATOR_M = 40075017;
const FONT = `600 13px ${getComputedStyle(document.body).fontFamily}`;

let colours = {};
on(["night"], () => (colours = {}));
const colour = (name) => (colours[name] ??= getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));

/** Calls draw(pen) when the view or one of the state's keys changes: at most once a frame, and only while seen. */
export function layer(canvas, keys, draw) {
  let due = false;
  const redraw = () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      if (canvas.offsetParent) draw(new Pen(canvas));
    });
  };
  on([...keys, "night"], redraw);
  map.on("move zoom resize", redraw);
  return redraw;
}

class Pen {
  constructor(canvas) {
    this.size = map.getSize();
    this.centre = map.getCenter();
    this.corner = map.getPixelBounds().min;
    this.metresPerPixel = (EQUATOR_M * Math.cos((this.centre.lat * Math.PI) / 180)) / map.options.crs.scale(map.getZoom());
    const { x: width, y: height } = this.size.multiplyBy(devicePixelRatio).round();
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    this.labelled = [];
    this.context = canvas.getContext("2d");
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, this.size.x, this.size.y);
    Object.assign(this.context, { font: FONT, textBaseline: "middle", lineJoin: "round" });
  }

  pixel(place) {
    const { x, y } = map.project(near(place, this.centre.lng)).subtract(this.corner);
    return [x, y];
  }

  paint(path, { fill, stroke, width = 1.5, dash = [] }) {
    if (fill) {
      this.context.fillStyle = colour(fill);
      this.context.fill(path);
    }
    if (stroke) {
      Object.assign(this.context, { strokeStyle: colour(stroke), lineWidth: width });
      this.context.setLineDash(dash);
      this.context.stroke(path);
    }
  }

  /** Lines through pixels. They are painted as one, so that where they overlap is no darker. */
  lines(lines, style, closed = false) {
    const path = new Path2D();
    for (const pixels of lines) {
      pixels.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
      if (closed && pixels.length) path.lineTo(...pixels[0]);
    }
    this.paint(path, style);
  }

  route(places, style, closed = false) {
    this.lines([places.map((place) => this.pixel(place))], style, closed);
  }

  /** A shape in pixels, pointing up, placed at `pixel` and turned to a bearing. */
  symbol(pixel, shape, bearingDeg, style) {
    const path = new Path2D();
    path.addPath(new Path2D(shape), new DOMMatrix().translate(...pixel).rotate(bearingDeg));
    this.paint(path, style);
  }

  circle(pixel, radius, style) {
    const path = new Path2D();
    path.arc(...pixel, radius, 0, 2 * Math.PI);
    this.paint(path, style);
  }

  ellipse({ at, ellipse: [majorM, minorM, bearingDeg] }, style) {
    const path = new Path2D();
    const [across, along] = [minorM / this.metresPerPixel, majorM / this.metresPerPixel];
    path.ellipse(...this.pixel(at), across, along, (bearingDeg * Math.PI) / 180, 0, 2 * Math.PI);
    this.paint(path, style);
  }

  /** Text beside a mark, on the first side that is on the chart and clear of earlier labels and marks; none if no side is. */
  label([x, y], words, ink, gapPx) {
    const half = L.point(this.context.measureText(words).width / 2 + 2, 8);
    const [across, down] = [gapPx + half.x, gapPx + half.y];
    const box = [[0, -down], [0, down], [across, 0], [-across, 0]]
      .map((offset) => L.point(x, y).add(offset))
      .map((centre) => L.bounds(centre.subtract(half), centre.add(half)))
      .filter((box) => box.min.x >= 0 && box.max.x <= this.size.x)
      .find((box) => !this.labelled.some((other) => other.overlaps(box)));
    if (!box) return;
    this.labelled.push(box);
    this.text([box.getCenter().x, box.getCenter().y], words, ink, "center");
  }

  keepClear([x, y], radiusPx) {
    this.labelled.push(L.bounds([x - radiusPx, y - radiusPx], [x + radiusPx, y + radiusPx]));
  }

  text([x, y], words, ink, textAlign = "left") {
    Object.assign(this.context, { textAlign, fillStyle: colour(ink), strokeStyle: colour("sea"), lineWidth: 3 });
    this.context.setLineDash([]);
    this.context.strokeText(words, x, y);
    this.context.fillText(words, x, y);
  }
}
