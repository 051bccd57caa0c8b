// Alarms raised by hand: now, at an earlier time, or as a drill.
import { $ } from "./dom.js";
import { command } from "./link.js";
import { state } from "./state.js";
import { clock } from "./time.js";

const DAY_S = 86400;
const ONE_PRESS_MS = 1500; // a hurried hand presses twice, and means one person
const pressedAtMs = new Map();
let typedTimeS = null;

function raiseNow(drill) {
  const repeated = performance.now() - (pressedAtMs.get(drill) ?? -Infinity) < ONE_PRESS_MS;
  pressedAtMs.set(drill, performance.now());
  if (!repeated) command("raise", { drill });
}

const nowS = () => state.situation?.time_s ?? Date.now() / 1000;

/** The last time that the clock showed what was typed. */
function timeTyped() {
  const [, hours, minutes, seconds = 0] = $("at-utc").value.match(/^(\d\d?):?(\d\d)(?::(\d\d))?$/);
  return nowS() - ((((nowS() - (hours * 3600 + minutes * 60 + Number(seconds))) % DAY_S) + DAY_S) % DAY_S);
}

$("mob").onclick = () => raiseNow(false);
$("drill").onclick = () => raiseNow(true);

$("mob-earlier").onclick = () => {
  $("earlier-form").reset();
  typedTimeS = null;
  $("earlier").showModal();
};
$("earlier-cancel").onclick = () => $("earlier").close();

// Each field shows what the other means, so that ship's time typed for UTC is noticed.
$("minutes-ago").oninput = ({ target }) => {
  typedTimeS = null;
  $("at-utc").value = target.validity.valid ? clock(nowS() - target.valueAsNumber * 60) : "";
};
$("at-utc").oninput = ({ target }) => {
  typedTimeS = target.value && target.validity.valid ? timeTyped() : null;
  $("minutes-ago").value = typedTimeS === null ? "" : ((nowS() - typedTimeS) / 60).toFixed(1);
};

$("earlier-form").onsubmit = (event) => {
  event.preventDefault();
  $("earlier").close();
  const agoS = typedTimeS === null ? $("minutes-ago").valueAsNumber * 60 : nowS() - typedTimeS;
  command("raise", { drill: $("earlier-drill").checked, ago_s: agoS });
};
