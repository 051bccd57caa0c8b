// Each button's aria-keyshortcuts. Browsers disagree on the keys for accesskey, so that is not used.
addEventListener("keydown", (event) => {
  if (!event.altKey || event.ctrlKey || event.repeat || !/^Key[A-Z]$/.test(event.code)) return;
  // On a Mac, Alt turns a letter into a symbol; then the key's place decides.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.at(-1);
  const button = document.querySelector(`[aria-keyshortcuts="Alt+${letter}"]`);
  if (!button) return;
  event.preventDefault();
  button.click();
});

addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelector("dialog[open]")?.close());
