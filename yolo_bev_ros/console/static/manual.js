// Alarms raised by hand: now, at an earlier time, or as a drill.
import { $, setText, show } from "./dom.js";
import { command } from "./link.js";
import { tell } from "./notices.js";
import { on } from "./state.js";
import { clock, duration } from "./time.js";

const DAY_S = 86400;
const ONE_PRESS_MS = 700; // a hurried hand presses twice, and means one person
const SERIES_MS = 10000;
const FAST_CLOCK_S = 300; // a wristwatch may be this far ahead, and then its time means now
const LONG_AGO_S = 3 * 3600; // more likely ship's time typed for UTC, so the officer is asked
const pressedAtMs = new Map();
let series = { raised: 0, atMs: -Infinity };
let heard = null;
let typedTimeS = null;

on(["situation"], ({ situation }) => (heard = { timeS: situation.time_s, atMs: performance.now() }));

/** The node's time. It runs on while the node is not heard. */
const nowS = () => (heard ? heard.timeS + (performance.now() - heard.atMs) / 1000 : Date.now() / 1000);

async function raise(drill, agoS = 0, isVague = false) {
  if (!(await command("raise", { drill, ago_s: agoS, is_vague: isVague, pressed_s: heard && nowS() }))) return;
  series = { raised: performance.now() - series.atMs < SERIES_MS ? series.raised + 1 : 1, atMs: performance.now() };
  if (series.raised > 1) tell(`${series.raised} alerts raised by hand, one for each press. Close any that are not meant.`);
  else tell(`One ${drill ? "drill" : "alert"} raised by hand. Press again for another person.`);
}

function raiseNow(drill, { timeStamp }) {
  if (timeStamp - (pressedAtMs.get(drill) ?? -Infinity) < ONE_PRESS_MS) return;
  pressedAtMs.set(drill, timeStamp);
  raise(drill);
}

/** The last time that the clock showed what was typed; or now, if it is about to. */
function timeTyped() {
  const [, hours, minutes, seconds = 0] = $("at-utc").value.match(/^(\d\d?):?(\d\d)(?::(\d\d))?$/);
  const agoS = (((nowS() - (hours * 3600 + minutes * 60 + Number(seconds))) % DAY_S) + DAY_S) % DAY_S;
  return nowS() - (agoS > DAY_S - FAST_CLOCK_S ? 0 : agoS);
}

function setTypedTime(timeS) {
  typedTimeS = timeS;
  const agoS = timeS === null ? NaN : nowS() - timeS;
  const day = Math.floor(timeS / DAY_S) < Math.floor(nowS() / DAY_S) ? ", yesterday" : "";
  const doubt = `That was ${duration(agoS)} ago${day}. It is now ${clock(nowS())} UTC. Is it right?`;
  setText($("earlier-meaning"), agoS > LONG_AGO_S ? doubt : agoS < 1 ? "That is taken as now." : "");
  show($("long-ago"), agoS > LONG_AGO_S);
  Object.assign($("long-ago-meant"), { required: agoS > LONG_AGO_S, checked: false });
}

$("mob").onclick = (event) => raiseNow(false, event);
$("drill").onclick = (event) => raiseNow(true, event);

$("mob-earlier").onclick = () => {
  $("earlier-form").reset();
  setTypedTime(null);
  $("gallery").close();
  $("earlier").show();
};
$("earlier-cancel").onclick = () => $("earlier").close();

// Each field shows what the other means, so that ship's time typed for UTC is noticed.
$("minutes-ago").oninput = ({ target }) => {
  setTypedTime(null);
  $("at-utc").value = target.validity.valid ? clock(nowS() - target.valueAsNumber * 60) : "";
};
$("at-utc").oninput = ({ target }) => {
  setTypedTime(target.value && target.validity.valid ? timeTyped() : null);
  $("minutes-ago").value = typedTimeS === null ? "" : (Math.max(0, nowS() - typedTimeS) / 60).toFixed(1);
};

$("earlier-form").onsubmit = (event) => {
  event.preventDefault();
  $("earlier").close();
  const agoS = typedTimeS === null ? $("minutes-ago").valueAsNumber * 60 : nowS() - typedTimeS;
  raise($("earlier-drill").checked, Math.max(0, agoS), $("earlier-vague").checked);
};
