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

$("show-zones").onclick = () => {
  update({ draftZone: state.draftZone ? null : [] });
  follow(state.draftZone ? null : "all");
  if (state.draftZone) $("chart").focus();
};
map.on("click", ({ latlng }) => addCorner(latlng));
map.on("keydown", ({ originalEvent }) => originalEvent.key === "Enter" && addCorner(map.getCenter()));
$("zone-undo").onclick = () => update({ draftZone: state.draftZone.slice(0, -1) });

$("zones").onsubmit = async (event) => {
  event.preventDefault();
  if (await command("add_zone", { name: $("zone-name").value.trim() || unusedName(), corners: state.draftZone })) {
    $("zones").reset();
    update({ draftZone: state.draftZone && [] });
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
  const names = [...new Set(zones.map((zone) => zone.name))];
  setRows($("zone-list"), "zone-row", names, String, (row, name) => setText(row.firstChild, name));
});

onRowButton($("zone-list"), (name) => command("remove_zone", { name }));
