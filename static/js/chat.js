// Keeps unsent text across a reload, tells a screen reader what is new, and leaves nothing for the next student.
// It also works the maths keys.
const DRAFT = "chat-draft:";
const FIRST_PAGE = "[data-new-student]";
const BOX = `#chat form textarea, ${FIRST_PAGE} textarea`;
const draftKey = () => `${DRAFT}${location.pathname}#${document.querySelector("#chat [name=number]")?.value ?? "first"}`;

function restoreDraft() {
  const box = document.querySelector(BOX);
  if (box && !box.value) box.value = sessionStorage.getItem(draftKey()) ?? "";
  if (box?.value) box.closest("details")?.setAttribute("open", "");
  return box;
}

function forgetDrafts(part = "") {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(DRAFT) && key.includes(part)) sessionStorage.removeItem(key);
  }
}

// Back may bring a page out of the browser's memory, though only the server knows whether it may still be shown.
window.addEventListener("pagehide", () => document.querySelector("main.student")?.replaceChildren());
window.addEventListener("pageshow", (event) => {
  if (event.persisted) location.replace(location.pathname);
});

document.addEventListener("input", (event) => {
  if (event.target.matches(BOX)) sessionStorage.setItem(draftKey(), event.target.value);
});

document.addEventListener("keydown", (event) => {
  const isSending = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (isSending && event.target.matches(BOX)) event.target.form.requestSubmit();
});

// Pressing a maths key must not take the focus from the box, or a phone would put its keyboard away.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest(".maths-keys")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const key = event.target.closest(".maths-keys button");
  if (!key) return;
  const box = key.closest(".field").querySelector("textarea");
  box.focus();
  // Unlike setRangeText, this counts as typing: it can be undone, and the draft is kept.
  document.execCommand("insertText", false, key.value);
});

document.addEventListener("htmx:afterSettle", (event) => {
  // The server has the text now, and has either saved it or handed it back.
  if (event.detail.requestConfig?.verb === "post") forgetDrafts(`${location.pathname}#`);

  const latest = [...document.querySelectorAll("#chat .lines > :not([hidden])")].at(-1);
  if (!latest) return;
  document.getElementById("announcer").textContent = latest.textContent;
  restoreDraft()?.focus({ preventScroll: true });
  document.getElementById("chat").scrollIntoView({ block: "end" });
});

const wasReloaded = document.wasDiscarded || performance.getEntriesByType("navigation")[0]?.type === "reload";
const isFirstPage = document.querySelector(FIRST_PAGE);
if (document.querySelector("[data-pupil]")) {
  // A pupil's addresses are their own, so each problem keeps its draft until the code is asked for again.
  if (!isFirstPage) forgetDrafts(`${location.pathname}#first`);
} else if (!isFirstPage) {
  forgetDrafts("#first");
} else if (!wasReloaded) {
  // Whoever opens the first page may be a new student.
  forgetDrafts();
}
restoreDraft();
