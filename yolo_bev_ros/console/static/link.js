// The line to the node: news comes in on a WebSocket, commands go out as requests.
import { refuse, tell, withdrawRefusal } from "./notices.js";
import { state, update } from "./state.js";

const SILENT_FOR_MS = 3000; // the node sends the situation twice a second
const RETRY_MS = 1000;
const COMMAND_LATE_MS = 2000;
const TOO_MANY_PAGES = 1013;
const NOT_HEARD = "Nothing on this page is current, and no new alarm can reach it. Trying again.";

export const openSocket = (path) => new WebSocket(new URL(path, location.href.replace(/^http/, "ws")));

export function connect() {
  const socket = openSocket("live");
  let silence;
  const giveUp = (reason) => {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    if (state.lost !== reason) update({ lost: reason });
    setTimeout(connect, RETRY_MS);
  };
  const expectNews = () => {
    clearTimeout(silence);
    silence = setTimeout(giveUp, SILENT_FOR_MS, NOT_HEARD);
  };
  expectNews();
  socket.onclose = (event) => {
    giveUp(event.code === TOO_MANY_PAGES ? event.reason : NOT_HEARD);
    signInIfAsked();
  };
  socket.onmessage = (event) => {
    const { topic, content } = JSON.parse(event.data);
    if (topic === "situation") expectNews();
    update({ [topic]: content, ...(topic === "situation" && state.lost && { lost: null, mutedWhileLost: false }) });
  };
}

/** A refused WebSocket does not say why; the node may have come back with another token. */
async function signInIfAsked() {
  const answer = await fetch(".", { method: "HEAD", signal: AbortSignal.timeout(RETRY_MS) }).catch(() => null);
  if (answer?.status === 401 && !state.situation) location.reload();
  else if (answer?.status === 401) refuse("The node asks for its token. Reload this page to sign in.");
}

/** Resolves to whether the node did it. If it did not, the page says why. */
export async function command(name, details = {}) {
  let isLate = false;
  // The request is never given up: a node that was only paused will still carry it out.
  const lateness = setTimeout(() => {
    isLate = true;
    refuse("Not confirmed yet: waiting for the node.", name);
  }, COMMAND_LATE_MS);
  try {
    const answer = await fetch("command", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ command: name, ...details }),
    });
    if (answer.ok) withdrawRefusal(name);
    else refuse(`Not done: ${answer.status === 400 ? await answer.text() : answer.statusText}`, name);
    if (answer.ok && isLate) tell("The node has answered: done.");
    return answer.ok;
  } catch {
    refuse("Not confirmed: the node did not answer.", name);
    return false;
  } finally {
    clearTimeout(lateness);
  }
}
