// With several cameras: a small picture and a line of health for each. A tap makes one the live video.
import { $, onRowButton, press, setAttribute, setRows, setText, show } from "./dom.js";
import { on, shownCamera, state, update } from "./state.js";

const PICTURE_EVERY_MS = 1000;

export const pictureAddress = (id) => `camera.jpg?camera=${encodeURIComponent(id)}&at=${Date.now()}`;

on(["situation", "cameraId", "lost"], ({ situation, lost }) => {
  const cameras = situation?.cameras.filter((camera) => camera.id) ?? [];
  show($("cameras"), cameras.length > 0);
  setRows($("cameras"), "camera-row", cameras, (camera) => camera.id, (row, camera) => {
    setAttribute(row, "data-level", camera.level);
    setAttribute(row, "title", camera.health);
    press(row.querySelector("button"), camera === shownCamera());
    setText(row.querySelector("b"), camera.id);
    setText(row.querySelector("span"), camera.health);
    // An old picture must not pass for a live one.
    row.toggleAttribute("data-lost", camera.lost || Boolean(lost));
  });
});

onRowButton($("cameras"), (cameraId) => update({ cameraId }));

setInterval(() => {
  if (document.hidden || state.lost) return;
  for (const row of $("cameras").querySelectorAll("li:not([data-lost])")) {
    const picture = row.querySelector("img");
    if (picture.complete) picture.src = pictureAddress(row.dataset.key);
  }
}, PICTURE_EVERY_MS);
