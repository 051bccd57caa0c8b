// Drawing and removing exclusion zones, by touch, mouse or keyboard.
import { $, enable, onRowButton, press, setRows, setText, show } from "../dom.js";
import { command } from "../link.js";
import { on, state, update } from "../state.js";
import { map } from "./map.js";
import { follow } from "./view.js";

function addCorner(place) {
  const { lat, lng } = place.wrap();
  if (state.draftZone) update({ draftZone: [...state.draftZone, [lat, lng]] });
}

function unusedName() {
  const names = new Set(state.situation.zones.map((zone) => zone.name));
  for (let number = 1; ; number++) if (!names.has(`Zone ${number}`)) return `Zone ${number}`;
}

let interrupted = []; // the corners that a new alarm found unsaved

function closeEditor() {
  if (!state.draftZone) return;
  update({ draftZone: null });
  follow("all");
}

$("show-zones").onclick = () => {
  if (state.draftZone) return closeEditor();
  update({ draftZone: interrupted });
  interrupted = [];
  follow(null);
  $("chart").focus();
};
$("zone-close").onclick = closeEditor;
addEventListener("keydown", ({ key }) => key === "Escape" && closeEditor(), true);
on(["newAlarm"], ({ draftZone }) => {
  interrupted = draftZone ?? interrupted;
  closeEditor();
});
map.on("click", ({ latlng }) => addCorner(latlng));
map.on("keydown", ({ originalEvent }) => originalEvent.key === "Enter" && addCorner(map.getCenter()));
$("zone-undo").onclick = () => update({ draftZone: state.draftZone.slice(0, -1) });

$("zones").onsubmit = async (event) => {
  event.preventDefault();
  if (await command("add_zone", { name: $("zone-name").value.trim() || unusedName(), corners: state.draftZone })) {
    $("zones").reset();
    interrupted = [];
    closeEditor();
  }
};

on(["draftZone"], ({ draftZone }) => {
  press($("show-zones"), Boolean(draftZone));
  show($("zones"), draftZone);
  enable($("zone-undo"), draftZone?.length);
  enable($("zone-save"), draftZone?.length >= 3);
});

on(["situation"], ({ situation: { zones } }) => {
  setText($("show-zones"), zones.length ? `Zones (${zones.length})` : "Zones");
  const named = [...new Map(zones.map((zone) => [zone.name, zone])).values()];
  setRows($("zone-list"), "zone-row", named, (zone) => zone.name, (row, { name, useless }) => {
    setText(row.firstChild, useless ? `${name} (useless: too small, people there still alarm)` : name);
  });
});

onRowButton($("zone-list"), (name) => command("remove_zone", { name }));
