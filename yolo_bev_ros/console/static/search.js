// The search plan for the selected alert, and its downloads.
import { $, setAttribute, setText, show } from "./dom.js";
import { on, selectedAlert, update } from "./state.js";

const REFRESH_MS = 3000;
let asked = { address: null, atMs: 0 };
let pattern = ""; // the watch's own, until the officer chooses

const address = (format) => `alerts/${selectedAlert()?.id}/plan.${format}?pattern=${pattern}`;

async function refresh() {
  const wanted = selectedAlert()?.position ? address("json") : null;
  if (wanted === asked.address && (!wanted || performance.now() - asked.atMs < REFRESH_MS)) return;
  asked = { address: wanted, atMs: performance.now() };
  const plan = wanted && (await fetch(wanted).then((answer) => answer.json()).catch(() => null));
  if (wanted === asked.address) update({ plan });
}

on(["situation", "alerts"], refresh);
$("pattern").onchange = ({ target }) => {
  pattern = target.value;
  refresh();
};

on(["plan"], ({ plan }) => {
  show($("search"), plan);
  setText($("plan-text"), plan ? `: ${plan.text}` : "");
  if (!plan) return;
  if (!pattern && $("pattern").value !== plan.pattern) $("pattern").value = plan.pattern;
  setAttribute($("plan-gpx"), "href", address("gpx"));
  setAttribute($("plan-qgc"), "href", address("plan"));
});
