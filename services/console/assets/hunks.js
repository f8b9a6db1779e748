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

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLTextAreaElement) pickNewText(target);
});

document.addEventListener("click", ({ target }) => {
  const option = target instanceof Element && target.closest("button.start")?.closest(".option");
  const field = option && pickNewText(option);
  if (!option || !field) return;
  // Adding loses nothing that was typed, and lets the two sides be put together.
  const gap = field.value && !field.value.endsWith("\n") ? "\n" : "";
  field.value += gap + (option.querySelector(".code")?.textContent ?? "");
  field.focus();
});

export {};
