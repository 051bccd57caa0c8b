// Every open alert when there are several, the one that was closed last, and the people who raise none.
import { $, onRowButton, setAttribute, setRows, setText, show } from "./dom.js";
import { command } from "./link.js";
import { candidatesOf, isActive, on, update } from "./state.js";
import { clock } from "./time.js";
import { whereabouts } from "./wording.js";

const JUST_CLOSED_S = 300;

on(["alerts", "viewedId"], ({ alerts, viewedId }) => {
  const rows = alerts.length > 1 ? [...alerts].sort((a, b) => isActive(b) - isActive(a) || b.selected - a.selected) : [];
  setRows($("alert-list"), "alert-row", rows, (alert) => alert.id, (row, alert) => {
    const mayBe = candidatesOf(alert).map(({ id }) => id).join(" or ");
    const sight = alert.in_view ? "in view" : alert.seen ? "out of sight" : "not yet seen";
    setAttribute(row, "data-state", alert.state);
    setAttribute(row.firstChild, "aria-current", alert.id === viewedId);
    setAttribute(row.querySelector("img"), "src", alert.picture);
    setText(row.querySelector("b"), whereabouts(alert));
    setText(row.querySelector("small"), [alert.test && "TEST", alert.id, mayBe ? `may be ${mayBe}` : sight].filter(Boolean).join(" · "));
    setText(row.querySelector("em"), isActive(alert) ? "NEW" : "");
    show(row.querySelector(".selected"), alert.selected);
  });
});

on(["viewedId"], () => {
  const row = $("alert-list").querySelector("[aria-current=true]");
  const [top, bottom] = row ? [row.offsetTop, row.offsetTop + row.offsetHeight] : [0, 0];
  $("alert-list").scrollTop = Math.min(top, Math.max($("alert-list").scrollTop, bottom - $("alert-list").clientHeight));
});

onRowButton($("alert-list"), (viewedId) => update({ viewedId }));

// An alert never just vanishes, whoever closed it. Undo stays with that alert, and never passes to an earlier one.
let [offered, closedBefore] = [null, new Set()];
on(["closed"], ({ closed }) => {
  offered = closed.findLast(({ id }) => !closedBefore.has(id)) ?? closed.find(({ id }) => id === offered?.id);
  closedBefore = new Set(closed.map(({ id }) => id));
});
on(["closed", "situation", "viewedId"], ({ situation, viewedId }) => {
  const isOnCard = offered?.joined_to && offered.joined_to === viewedId;
  show($("just-closed"), offered && !isOnCard && situation?.time_s - offered.updated_s < JUST_CLOSED_S);
  show($("just-closed-test"), offered?.test);
  if (offered) setText($("just-closed-text"), `${offered.state_text}: alert ${offered.id}, ${clock(offered.updated_s)} UTC`);
});
$("undo").onclick = () => command("reopen", { id: offered.id });

on(["situation"], ({ situation }) => {
  const suppressed = situation.contacts.filter((contact) => contact.state === "suppressed");
  const reasons = [...new Set(suppressed.map((contact) => contact.suppressed_because))];
  show($("suppressed"), suppressed.length);
  setRows($("suppressed-list"), "suppressed-row", reasons, String, (row, reason) => {
    const count = suppressed.filter((contact) => contact.suppressed_because === reason).length;
    setText(row.querySelector("b"), count === 1 ? "1 person" : `${count} people`);
    setText(row.querySelector("span"), ` · ${reason}`);
  });
});
