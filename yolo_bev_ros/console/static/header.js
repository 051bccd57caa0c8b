// The bar at the top, and the title of the tab.
import { $, press, setText, show } from "./dom.js";
import { command } from "./link.js";
import { on, state, update } from "./state.js";
import { clock } from "./time.js";

on(["setup"], ({ setup }) => setText($("name"), setup.name));

on(["situation"], ({ situation }) => {
  setText($("clock"), `${clock(situation.time_s)} UTC`);
  show($("origin"), situation.origin !== "live");
  setText($("origin"), situation.origin.toUpperCase());
  press($("standby"), situation.standby);
});

on(["alerts", "situation", "lost"], ({ alerts, setup }) => {
  const title = [$(alerts.length ? "alarm-title" : "status-title").textContent, setup?.name || "Man-overboard watch"];
  if (document.title !== title.join(" · ")) document.title = title.join(" · ");
});

$("standby").onclick = () => command("standby", { on: !state.situation?.standby });

press($("night"), state.night);
$("night").onclick = () => {
  const night = document.documentElement.classList.toggle("night");
  localStorage.setItem("palette", night ? "night" : "day");
  press($("night"), night);
  update({ night });
};
