// Writes to the page only what has changed, and only ever as text.
export const $ = (id) => document.getElementById(id);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element, name, value) {
  if (value === null) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

export const show = (element, shown) => element.toggleAttribute("hidden", !shown);
export const enable = (element, enabled) => element.toggleAttribute("disabled", !enabled);
export const press = (button, pressed) => setAttribute(button, "aria-pressed", pressed);
export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

/** One row for each item. A row lives as long as its key, so that focus and a finger on it are kept. */
export function setRows(list, templateId, items, keyOf, fill) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  for (const row of [...list.children]) if (!keys.has(row.dataset.key)) row.remove();
  const rows = new Map([...list.children].map((row) => [row.dataset.key, row]));
  items.forEach((item, index) => {
    const key = String(keyOf(item));
    const row = rows.get(key) ?? $(templateId).content.firstElementChild.cloneNode(true);
    setAttribute(row, "data-key", key);
    fill(row, item);
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}

/** Calls act(key, button) when a button in one of the list's rows is pressed. */
export function onRowButton(list, act) {
  list.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) act(button.closest("li").dataset.key, button);
  });
}
