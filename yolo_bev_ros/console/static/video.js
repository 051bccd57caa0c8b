// The live picture. The next is asked for only when the last is on the screen, and never from a hidden tab.
import { $, press, show } from "./dom.js";
import { openSocket } from "./link.js";
import { on, shownCamera, state } from "./state.js";

const screen = $("video").getContext("bitmaprenderer");
let socket = null;
let pictureAtMs = -Infinity;

function connect() {
  const mine = (socket = openSocket(`video?camera=${encodeURIComponent(state.cameraId ?? "")}`));
  const askForNext = () => requestAnimationFrame(() => mine.readyState === WebSocket.OPEN && mine.send("next"));
  mine.onopen = askForNext;
  mine.onmessage = async ({ data }) => {
    try {
      const picture = await createImageBitmap(data);
      const canvas = screen.canvas;
      if (canvas.width !== picture.width || canvas.height !== picture.height) {
        [canvas.width, canvas.height] = [picture.width, picture.height];
      }
      screen.transferFromImageBitmap(picture);
      pictureAtMs = performance.now();
      coverIfStale();
    } finally {
      askForNext();
    }
  };
}

/** An old picture must not pass for a live one. */
function coverIfStale() {
  const stale = performance.now() - pictureAtMs > 3000 + 1000 / (state.setup?.video_fps ?? 1);
  show($("no-video"), stale || state.lost || Boolean(shownCamera()?.lost));
}

on(["situation", "lost"], ({ lost }) => {
  if (lost) socket?.close();
  else if (!socket || socket.readyState >= WebSocket.CLOSING) connect();
  coverIfStale();
});

on(["cameraId"], () => {
  if (socket) socket.onmessage = null;
  socket?.close();
  pictureAtMs = -Infinity;
  connect();
  coverIfStale();
});

$("enlarge").onclick = () => press($("enlarge"), document.body.classList.toggle("large-video"));
