// Possible contacts: they make no sound, and wait in a list until someone has looked.
import { $, onRowButton, setAttribute, setRows, setText, show } from "./dom.js";
import { command } from "./link.js";
import { fillPortrait, showPictures } from "./pictures.js";
import { on, state } from "./state.js";
import { lastSeen, whereabouts } from "./wording.js";

const JUST_DISMISSED_S = 300;
let dismissedHereId = null;

function draw({ possible, dismissed, situation, tappedPossibleId }) {
  const undoable = dismissed.find(({ id, updated_s }) => id === dismissedHereId && situation?.time_s - updated_s < JUST_DISMISSED_S);
  show($("possible"), possible.length || undoable);
  show($("just-dismissed"), undoable);
  setText($("just-dismissed-text"), undoable ? `Dismissed: ${undoable.id}` : "");
  // Oldest first, so that a new one moves no button.
  setRows($("possible-list"), "possible-row", possible, ({ id }) => id, (row, contact) => {
    setAttribute(row, "aria-current", contact.id === tappedPossibleId);
    fillPortrait(row.firstElementChild, contact);
    setText(row.querySelector("b"), whereabouts(contact));
    setText(row.querySelector("small"), [contact.test && "TEST", contact.id, lastSeen(contact), contact.note].filter(Boolean).join(" · "));
  });
}

on(["possible", "dismissed", "situation", "tappedPossibleId"], draw);
on(["tappedPossibleId"], () => $("possible-list").querySelector("[aria-current=true]")?.scrollIntoView({ block: "center" }));

onRowButton($("possible-list"), async (id, { value }) => {
  if (value === "pictures") return showPictures(id);
  if (!(await command(value, { id })) || value !== "dismiss_possible") return;
  dismissedHereId = id;
  draw(state);
});
$("undo-dismiss").onclick = () => command("reopen", { id: dismissedHereId });
