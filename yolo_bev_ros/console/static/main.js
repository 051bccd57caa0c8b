// Each module attaches itself to its part of the page.
import "./alarm.js";
import "./banner.js";
import "./alert-card.js";
import "./alert-list.js";
import "./who-is-who.js";
import "./possible.js";
import "./chart/zones.js";
import "./chart/marks.js";
import "./chart/backdrop.js";
import "./chart/heat.js";
import "./chart/view.js";
import "./cameras.js";
import "./mask-editor.js";
import "./health.js";
import "./header.js";
import "./history.js";
import "./manual.js";
import "./search.js";
import "./search-orders.js";
import "./shortcuts.js";
import "./video.js";
import "./video-address.js";
import { connect } from "./link.js";

connect();
