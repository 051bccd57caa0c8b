// Open and closed alerts and dismissed contacts, newest first, in place of the chart.
import { $, isPressed, onRowButton, press, setAttribute, setRows, setText, show } from "./dom.js";
import { command } from "./link.js";
import { showPictures } from "./pictures.js";
import { on, state } from "./state.js";
import { dateAndClock } from "./time.js";

function draw() {
  if ($("history").hidden) return;
  // A contact or an alert may be in two lists for a moment, and then the later list is right.
  const alerts = [...new Map([...state.dismissed, ...state.closed, ...state.alerts].map((alert) => [alert.id, alert])).values()];
  alerts.sort((a, b) => b.first_seen_s - a.first_seen_s);
  const limit = state.setup?.closed_listed;
  const cut = state.closed.length >= limit ? `The last ${limit} closed alerts are listed; the report and the files hold all.` : "";
  setText($("history-note"), alerts.length ? cut : "No alert has been raised.");
  setRows($("history-list"), "history-row", alerts, (alert) => alert.id, (row, alert) => {
    setAttribute(row.querySelector("img"), "src", alert.picture);
    setText(row.querySelector("b"), `${dateAndClock(alert.first_seen_s)} UTC · ${alert.state_text}`);
    setText(row.querySelector("small"), `${alert.id} · ${alert.position?.text.join(" ") ?? "No position"}${alert.note && ` · ${alert.note}`}`);
    setText(row.querySelector("em"), alert.test);
    setAttribute(row.querySelector("a"), "href", `report?alert=${alert.id}`);
    setAttribute(row.querySelector(".clip"), "href", `clips/${alert.id}`);
    show(row.querySelector(".clip"), alert.state !== "dismissed");
    show(row.querySelector("em"), alert.test);
    show(row.querySelector("a"), alert.state !== "dismissed");
    show(row.querySelector("[value=pictures]"), alert.picture);
    show(row.querySelector("[value=reopen]"), !state.alerts.includes(alert));
  });
}

function showHistory(shown) {
  press($("show-history"), shown);
  show($("history"), shown);
  document.body.classList.toggle("history", shown);
  draw();
}

on(["newAlarm"], () => showHistory(false)); // a new alarm needs the chart
on(["alerts", "closed", "dismissed"], draw);
onRowButton($("history-list"), (id, { value }) => (value === "pictures" ? showPictures(id) : command("reopen", { id })));
$("show-history").onclick = () => showHistory(!isPressed($("show-history")));
