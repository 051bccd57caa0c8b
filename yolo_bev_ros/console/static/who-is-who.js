// The card's question, whether this is someone who is already missing; and the answers that can be taken back.
import { answer } from "./alert-card.js";
import { $, onRowButton, setRows, setText, show } from "./dom.js";
import { command } from "./link.js";
import { fillPortrait, showPictures } from "./pictures.js";
import { candidatesOf, on, state, update, viewedAlert } from "./state.js";
import { lastSeen } from "./wording.js";

on(["alerts", "viewedId", "situation"], () => {
  const alert = viewedAlert();
  if (!alert) return;
  const candidates = candidatesOf(alert);
  show($("question"), candidates.length);
  show($("false-alarm"), !candidates.length);
  setText($("question-title"), `May be ${candidates.map(({ id }) => id).join(" or ")}. Same person?`);
  setRows($("candidates"), "candidate-row", candidates, ({ id }) => id, (row, candidate) => {
    const [missing, found] = row.querySelectorAll("figure");
    fillFigure(missing, candidate, candidate.id);
    fillFigure(found, alert, "This alert");
    setText(row.querySelector("p"), separation(alert, candidate));
    setText(row.lastElementChild, candidates.length > 1 ? `Same person as ${candidate.id}` : "Same person");
  });
  setRows($("answers"), "answer-row", answersAbout(alert), ({ key }) => `${alert.id} ${key}`, (row, { text, label, act }) => {
    setText(row.firstChild, text);
    setText(row.lastChild, label);
    row.lastChild.onclick = act;
  });
});

function fillFigure(figure, alert, name) {
  fillPortrait(figure.firstChild, alert);
  figure.firstChild.onclick = () => alert.picture && showPictures(alert.id);
  setText(figure.lastChild, `${name}\n${lastSeen(alert)}`);
}

function separation({ position }, { position: expected }) {
  if (!position || !expected) return "The two cannot be compared by position.";
  return `${Math.round(L.latLng(position.at).distanceTo(expected.at))} m from where expected (within ${expected.within})`;
}

function answersAbout({ id, joined, ruled_out: ruledOut }) {
  const undo = (key, text, name, about) => ({ key, text, label: "Undo", act: () => command(name, { id: about }) });
  const asking = state.alerts.filter((other) => other.may_be.includes(id));
  return [
    ...joined.map((other) => undo(`joined ${other}`, `Answered: ${other} is the same person`, "reopen", other)),
    ...(ruledOut.length ? [undo("ruled out", `Answered: this is not ${ruledOut.join(" or ")}`, "undo", id)] : []),
    ...asking.map(({ id: viewedId }) => ({
      key: `asking ${viewedId}`,
      text: `Alert ${viewedId} may be this person`,
      label: "Compare",
      act: () => update({ viewedId }),
    })),
  ];
}

onRowButton($("candidates"), (otherId, { value }) => value === "same" && answer("same_person", { other_id: otherId }));
$("someone-else").onclick = () => answer("someone_else");
$("not-a-person").onclick = () => answer("false_alarm");
