// A button marked data-copy copies the field beside it.

import { on, one } from "./dom.js";

on("click", "[data-copy]", async (button) => {
  const field = one("input, textarea", button.parentElement);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    document.execCommand("copy"); // the clipboard API needs HTTPS or localhost
  }
  const label = (button.dataset.copy ||= button.textContent);
  button.textContent = "Copied";
  button.addEventListener("blur", () => (button.textContent = label), { once: true });
});
