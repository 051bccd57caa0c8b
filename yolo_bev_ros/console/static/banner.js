// The alarm's heading, the count of people, and Acknowledge.
import { $, enable, setAttribute, setText, show } from "./dom.js";
import { command } from "./link.js";
import { candidatesOf, isActive, on, state } from "./state.js";
import { counted } from "./wording.js";

on(["alerts", "possible", "lost", "situation"], ({ alerts, possible, lost, situation }) => {
  const [active, real] = [alerts.filter(isActive).length, alerts.filter((alert) => !alert.test)];
  const alarm = real.length ? "MAN OVERBOARD" : "TEST: MAN OVERBOARD";
  const level = active ? "active" : alerts.length ? "acknowledged" : "none";
  for (const id of ["alarm", "alerts"]) setAttribute($(id), "data-state", level);
  setText($("alarm-title"), alerts.length ? alarm : lost || !situation ? "Alerts unknown" : "No open alerts");
  const parts = [
    alerts.length && people(real.length ? real : alerts),
    real.length && real.length < alerts.length && counted(alerts.length - real.length, "test"),
    possible.length && counted(possible.length, "possible contact").replace(" ", "\u00a0"),
  ];
  setText($("alarm-count"), parts.filter(Boolean).join(" · "));
  setText($("acknowledge"), active > 1 ? `Acknowledge all ${active}` : active ? "Acknowledge" : "Acknowledged");
  enable($("acknowledge"), active);
  show($("acknowledge"), alerts.length);
});

/** Each alert that may be someone already missing is one person more, or none. */
function people(alerts) {
  const [most, unanswered] = [alerts.length, alerts.filter((alert) => candidatesOf(alert).length).length];
  const least = Math.max(1, most - unanswered);
  if (least === most) return counted(most, "person", "people");
  return `${least} ${most - least > 1 ? "to" : "or"} ${most} people (${unanswered}\u00a0to\u00a0answer)`;
}

// Dialogs keep clear of the banner, however tall its words make it.
new ResizeObserver(() => document.body.style.setProperty("--banner-height", `${$("banner").offsetHeight}px`)).observe($("banner"));

$("acknowledge").onclick = () => command("acknowledge", { ids: state.alerts.filter(isActive).map(({ id }) => id) });
