// The sounds. Each is a looped buffer, which plays on in a background tab, where timers are slowed.
import { $, show } from "./dom.js";
import { isActive, on } from "./state.js";

const SOUNDS = {
  alarm: { loopS: 1.6, volume: 0.8, notes: [[0, 0.3, 950], [0.3, 0.3, 700], [0.6, 0.3, 950], [0.9, 0.3, 700]] },
  fault: { loopS: 4, volume: 0.45, notes: [[0, 0.15, 520], [0.25, 0.15, 520]] },
};
const EDGE_S = 0.01;

const audio = new AudioContext({ latencyHint: "playback" });
const buffers = Object.fromEntries(Object.entries(SOUNDS).map(([name, sound]) => [name, synthesised(sound)]));
let playing = { name: null, source: null };

function synthesised({ loopS, volume, notes }) {
  const rate = audio.sampleRate;
  const buffer = audio.createBuffer(1, loopS * rate, rate);
  const samples = buffer.getChannelData(0);
  for (const [startS, lengthS, hertz] of notes) {
    for (let index = 0; index < lengthS * rate; index++) {
      const timeS = index / rate;
      const phase = 2 * Math.PI * hertz * timeS;
      const envelope = Math.min(1, timeS / EDGE_S, (lengthS - timeS) / EDGE_S);
      samples[Math.round(startS * rate) + index] = volume * envelope * (Math.sin(phase) + Math.sin(3 * phase) / 3);
    }
  }
  return buffer;
}

function play(name) {
  if (name === playing.name) return;
  playing.source?.stop();
  playing = { name, source: name && new AudioBufferSourceNode(audio, { buffer: buffers[name], loop: true }) };
  playing.source?.connect(audio.destination);
  playing.source?.start();
}

on(["alerts", "faultSounding", "mutedWhileLost"], ({ alerts, faultSounding, mutedWhileLost }) => {
  play(alerts.some(isActive) && !mutedWhileLost ? "alarm" : faultSounding ? "fault" : null);
});

$("test-sound").onclick = () => {
  const once = new AudioBufferSourceNode(audio, { buffer: buffers.alarm });
  once.connect(audio.destination);
  once.start();
};

audio.onstatechange = () => show($("sound-blocked"), audio.state !== "running");
audio.onstatechange();
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume(), true);

// A sleeping screen or a frozen tab raises no alarm. Browsers offer these two on localhost and over HTTPS.
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
navigator.locks?.request("console", { mode: "shared" }, () => new Promise(() => {}));
