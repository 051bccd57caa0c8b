// The chance so far, and the officer's height, speed and endurance for the search.
import { $, setText, show } from "./dom.js";
import { command } from "./link.js";
import { on, state } from "./state.js";

const NAMES = ["height_m", "speed_mps", "endurance_min"];
const fields = $("orders-form").elements;

on(["search"], ({ search }) => {
  setText($("found-chance"), search.found ?? "");
  show($("found-chance"), search.found);
  show($("key-heat"), search.map);
});

$("show-orders").onclick = () => {
  for (const name of NAMES) fields[name].value = state.search?.orders[name] ?? "";
  $("orders").show();
};
$("orders-cancel").onclick = () => $("orders").close();
on(["newAlarm"], ({ newAlarm }) => newAlarm && $("orders").close());

$("orders-form").onsubmit = async (event) => {
  event.preventDefault();
  const orders = Object.fromEntries(NAMES.map((name) => [name, fields[name].value ? fields[name].valueAsNumber : null]));
  if (await command("set_search", orders)) $("orders").close();
};
