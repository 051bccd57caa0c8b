// The lines at the foot of the page, which say what came of a command.
import { $, setText, show } from "./dom.js";

const NOTICE_MS = 8000;
let [refusedCommand, noticeTimer] = [null, null];

/** Says for a few seconds what was done. */
export function tell(text) {
  setText($("notice"), text);
  show($("notice"), true);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => show($("notice"), false), NOTICE_MS);
}

/** Says what was not done, until the officer closes the line or that command succeeds. */
export function refuse(text, commandName = null) {
  refusedCommand = commandName;
  setText($("refusal-text"), text);
  show($("refusal"), text);
  if (text) show($("notice"), false);
}

export const withdrawRefusal = (commandName) => commandName === refusedCommand && refuse("");

$("refusal-close").onclick = () => refuse("");
