// Open and closed alerts, newest first, in place of the chart.
import { $, isPressed, onRowButton, press, setAttribute, setRows, setText, show } from "./dom.js";
import { command } from "./link.js";
import { isActive, on, state } from "./state.js";
import { dateAndClock } from "./time.js";

function draw() {
  if ($("history").hidden) return;
  const open = new Set(state.alerts.map((alert) => alert.id));
  const alerts = [...state.alerts, ...state.closed.filter((alert) => !open.has(alert.id))];
  alerts.sort((a, b) => b.first_seen_s - a.first_seen_s);
  const limit = state.setup?.closed_listed;
  const cut = state.closed.length >= limit ? `The last ${limit} closed alerts are listed; the report and the files hold all.` : "";
  setText($("history-note"), alerts.length ? cut : "No alert has been raised.");
  setRows($("history-list"), "history-row", alerts, (alert) => alert.id, (row, alert) => {
    setAttribute(row.querySelector("img"), "src", alert.picture);
    setText(row.querySelector("b"), `${dateAndClock(alert.first_seen_s)} UTC · ${alert.state_text}`);
    setText(row.querySelector("small"), `${alert.id} · ${alert.position?.text.join(" ") ?? "No position"}`);
    setText(row.querySelector("em"), alert.test);
    setAttribute(row.querySelector("a"), "href", `report?alert=${alert.id}`);
    show(row.querySelector("em"), alert.test);
    show(row.querySelector("button"), !open.has(alert.id));
  });
}

function showHistory(shown) {
  press($("show-history"), shown);
  show($("history"), shown);
  document.body.classList.toggle("history", shown);
  draw();
}

let activeBefore = 0;
on(["alerts"], ({ alerts }) => {
  const active = alerts.filter(isActive).length;
  if (active > activeBefore) showHistory(false); // a new alarm needs the chart
  activeBefore = active;
});
on(["alerts", "closed"], draw);
onRowButton($("history-list"), (id) => command("reopen", { id }));
$("show-history").onclick = () => showHistory(!isPressed($("show-history")));
