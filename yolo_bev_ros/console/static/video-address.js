// The field for the address of the video stream. The node sends it back without its credentials.
import { $, enable, setAttribute, setText } from "./dom.js";
import { command } from "./link.js";
import { on } from "./state.js";

on(["situation"], ({ situation: { video_address: address } }) => {
  setText($("address-now"), address ?? "(cannot be changed here)");
  enable($("address"), address !== null);
  enable($("address-set"), address !== null);
});

// Whoever stands behind the officer must not read a password as it is typed or pasted.
$("address").oninput = ({ target }) => setAttribute(target, "class", /@|\?.*=/.test(target.value) ? "secret" : null);

$("address-form").onsubmit = async (event) => {
  event.preventDefault();
  if (await command("video_address", { address: $("address").value })) $("address").value = "";
};
