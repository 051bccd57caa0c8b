// Times are the node's, never the browser's.
const iso = (timeS) => new Date(timeS * 1000).toISOString();

export const clock = (timeS) => iso(timeS).slice(11, 19);
export const dateAndClock = (timeS) => `${iso(timeS).slice(0, 10)} ${clock(timeS)}`;

export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours) return `${hours} h ${minutes} min`;
  return minutes ? `${minutes} min ${String(whole % 60).padStart(2, "0")} s` : `${whole} s`;
}
