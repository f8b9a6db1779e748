// @ts-check
// Keeps a page up to date by asking for it again. Every page works without this.

const PAUSE_MS = 2000;
const TIMEOUT_MS = 10000;
// A button under the pointer counts: a new row above would put another item's button there.
const IN_USE = "main :is(:focus-visible, select:focus, :active, .queue button:hover)";

/** @returns {boolean} Whether replacing the page now would take something from its reader. */
function isInUse() {
  const selecting = getSelection()?.isCollapsed === false;
  return selecting || document.querySelector(IN_USE) !== null;
}

/** @returns {Promise<void>} */
async function refresh() {
  const url = location.origin + location.pathname + location.search;
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  const shown = document.querySelector("main");
  document.title = page.title;
  if (fresh && shown && !fresh.isEqualNode(shown) && !isInUse()) shown.replaceWith(fresh);
}

/** @param {"live" | "paused" | "offline"} state */
function show(state) {
  const status = document.getElementById("live");
  if (status && status.className !== state) status.className = status.textContent = state;
}

show("live");
for (;;) {
  await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  await refresh().then(
    () => show(isInUse() ? "paused" : "live"),
    () => show("offline"),
  );
}

export {};
