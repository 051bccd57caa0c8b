// An alert's latest picture, and the gallery of all of them.
import { $, setAttribute, setRows, setText, show } from "./dom.js";
import { refuse } from "./notices.js";
import { on } from "./state.js";
import { clock } from "./time.js";
import { counted } from "./wording.js";

let gallery = null;

/** Fills an element of the class "portrait" with the picture, or with why there is none. */
export function fillPortrait(portrait, { picture, manual, beacon }) {
  show(portrait.firstChild, picture);
  setAttribute(portrait.firstChild, "src", picture);
  setText(portrait.lastChild, picture ? "" : beacon ?? (manual ? "Raised by hand: no picture" : "No picture"));
}

export function showPictures(id) {
  gallery = { id, sightings: [] };
  $("gallery-list").replaceChildren();
  setText($("gallery-title"), `Pictures of ${id}`);
  show($("gallery-more"), false);
  $("gallery").show();
  addPictures();
}

async function addPictures() {
  const before = gallery;
  const answer = await fetch(`alerts/${before.id}/sightings/${before.sightings.length}`).then((each) => each.json()).catch(() => null);
  if (gallery !== before) return;
  if (!answer) return refuse("The node did not send the pictures.");
  const { id, sightings } = (gallery = { ...before, sightings: [...before.sightings, ...answer.sightings] });
  setText($("gallery-title"), `${counted(answer.total, "picture")} of ${id}`);
  show($("gallery-more"), sightings.length < answer.total);
  setRows($("gallery-list"), "gallery-row", [...sightings.entries()], ([index]) => index, (row, [, seen]) => {
    setAttribute(row.firstChild, "src", seen.picture);
    setText(row.lastChild, [`${clock(seen.time_s)} UTC`, seen.camera, seen.alert_id !== id && `as ${seen.alert_id}`].filter(Boolean).join(" · "));
  });
}

$("gallery-more").onclick = addPictures;
$("gallery-close").onclick = () => $("gallery").close();
on(["newAlarm"], () => $("gallery").close());
