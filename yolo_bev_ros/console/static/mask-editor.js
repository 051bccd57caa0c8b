// Draws the parts of the shown camera's picture in which nothing is looked for.
import { pictureAddress } from "./cameras.js";
import { $, enable, setAttribute, setText } from "./dom.js";
import { command } from "./link.js";
import { on, shownCamera } from "./state.js";

let cameraId = "";
let polygons = [];
let corners = [];

const share = (value) => Math.round(Math.min(Math.max(value, 0), 1) * 1000) / 1000;
const whole = () => (corners.length >= 3 ? [...polygons, corners] : polygons);
const path = (points) => `M${points.join("L")}Z`;

function draw() {
  setAttribute($("mask-areas"), "d", [...polygons, corners].filter((each) => each.length).map(path).join(""));
  setAttribute($("mask-corners"), "d", corners.map((corner) => `M${corner}h0`).join(""));
  enable($("mask-next"), corners.length >= 3);
}

on(["situation", "cameraId"], () => enable($("mask-open"), Boolean(shownCamera()) && !shownCamera().remote));

$("mask-open").onclick = () => {
  [cameraId, polygons, corners] = [shownCamera().id, shownCamera().mask, []];
  setText($("mask-title"), cameraId ? `Mask for ${cameraId}` : "Mask");
  $("mask-picture").src = pictureAddress(cameraId);
  draw();
  $("mask").show();
};

$("mask-sheet").onclick = ({ clientX, clientY }) => {
  const { left, top, width, height } = $("mask-sheet").getBoundingClientRect();
  corners = [...corners, [share((clientX - left) / width), share((clientY - top) / height)]];
  draw();
};

$("mask-next").onclick = () => {
  [polygons, corners] = [whole(), []];
  draw();
};

$("mask-clear").onclick = () => {
  [polygons, corners] = [[], []];
  draw();
};

$("mask-save").onclick = async () => {
  if (await command("mask", { camera: cameraId, polygons: whole() })) $("mask").close();
};

$("mask-cancel").onclick = () => $("mask").close();
