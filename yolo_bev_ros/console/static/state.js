// Everything the page knows. Modules change it with update() and follow it with on().
export const state = {
  // From the node, one key for each topic.
  setup: null,
  alerts: [],
  closed: [],
  situation: null,
  searched: [],
  // The page's own.
  lost: null, // why the node is not heard, if it is not
  selectedId: null,
  plan: null,
  faultSounding: false,
  mutedWhileLost: false,
  draftZone: null,
  night: document.documentElement.classList.contains("night"),
};

const followers = [];

export function on(keys, follow) {
  followers.push({ keys, follow });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, follow } of followers) {
    if (!keys.some((key) => key in changes)) continue;
    try {
      follow(state);
    } catch (error) {
      reportError(error); // a fault in one panel must not keep an alarm from the others
    }
  }
}

export const isActive = (alert) => alert.state === "active";
export const selectedAlert = () => state.alerts.find((alert) => alert.id === state.selectedId);
