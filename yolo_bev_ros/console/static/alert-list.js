// Every open alert when there are several, and the people who raise none.
import { $, onRowButton, setAttribute, setRows, setText, show } from "./dom.js";
import { isActive, on, update } from "./state.js";

on(["alerts", "selectedId"], ({ alerts, selectedId }) => {
  const rows = alerts.length > 1 ? [...alerts].sort((a, b) => isActive(b) - isActive(a)) : [];
  setRows($("alert-list"), "alert-row", rows, (alert) => alert.id, (row, alert) => {
    const fromShip = alert.range && `${alert.bearing}  ${alert.range}`;
    setAttribute(row, "data-state", alert.state);
    setAttribute(row.firstChild, "aria-current", alert.id === selectedId);
    setAttribute(row.querySelector("img"), "src", alert.picture);
    setText(row.querySelector("b"), fromShip ?? alert.position?.text.join(" ") ?? "No position");
    setText(row.querySelector("small"), [alert.id, alert.in_view ? "in view" : "out of sight", alert.test].filter(Boolean).join(" · "));
    setText(row.querySelector("em"), alert.found_again ? "FOUND AGAIN" : isActive(alert) ? "NEW" : "");
  });
});

onRowButton($("alert-list"), (selectedId) => update({ selectedId }));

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
