// @ts-check
// Helps to write a hunk's new text. The form works without this.

/**
 * @param {Element} part Any part of a hunk.
 * @returns {HTMLTextAreaElement | null | undefined} Its field for new text, now the option picked.
 */
function pickNewText(part) {
  const own = part.closest(".hunk")?.querySelector(".own");
  own?.querySelector("input")?.click();
  return own?.querySelector("textarea");
}

for (const field of document.querySelectorAll(".own textarea")) {
  field.addEventListener("input", () => pickNewText(field));
}

for (const button of document.querySelectorAll("button.start")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => {
    const text = button.closest(".option")?.querySelector(".code")?.textContent ?? "";
    const field = pickNewText(button);
    if (!field) return;
    // Adding loses nothing that was typed, and lets the two sides be put together.
    field.value += (field.value && !field.value.endsWith("\n") ? "\n" : "") + text;
    field.focus();
  });
}

export {};
