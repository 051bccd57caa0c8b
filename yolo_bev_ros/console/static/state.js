// Everything the page knows. Modules change it with update() and follow it with on().
export const state = {
  // From the node, one key for each topic.
  setup: null,
  alerts: [],
  closed: [],
  possible: [],
  dismissed: [],
  situation: null,
  search: null,
  searched: [],
  ship_track: [],
  // The page's own.
  lost: null, // why the node is not heard, if it is not
  viewedId: null, // the alert on the card; looking at one tells the node nothing
  newAlarm: null, // the alert that began to sound last
  tappedPossibleId: null,
  plan: null,
  cameraId: null, // the camera in the live video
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

export const shownCamera = () => state.situation?.cameras.find((camera) => camera.id === state.cameraId) ?? state.situation?.cameras[0];
export const isActive = (alert) => alert.state === "active";
export const openAlert = (id) => state.alerts.find((alert) => alert.id === id);
export const viewedAlert = () => openAlert(state.viewedId);
/** The one that the datum and the search plan are for, on every console. */
export const selectedAlert = () => state.alerts.find((alert) => alert.selected);
/** The missing people whom an alert may be, while the officer has not answered. */
export const candidatesOf = (alert) => alert.may_be.map(openAlert).filter(Boolean);
export const nowFor = (alert) => Math.max(alert.updated_s, state.situation?.time_s ?? 0);
