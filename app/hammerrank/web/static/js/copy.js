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
  if (button.textContent === "Copied") return;
  const label = [...button.childNodes];
  button.textContent = "Copied";
  button.addEventListener("blur", () => button.replaceChildren(...label), { once: true });
});
