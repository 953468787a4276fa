// Keeps unsent text across a reload, tells a screen reader what is new, and leaves nothing for the next student.
const DRAFT = "chat-draft:";
const BOX = "#chat form textarea";
const draftKey = () => `${DRAFT}${location.pathname}#${document.querySelector("#chat [name=number]")?.value}`;

function restoreDraft() {
  const box = document.querySelector(BOX);
  if (box && !box.value) box.value = sessionStorage.getItem(draftKey()) ?? "";
  if (box?.value) box.closest("details")?.setAttribute("open", "");
  return box;
}

function forgetDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(DRAFT)) sessionStorage.removeItem(key);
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

document.addEventListener("htmx:afterSettle", (event) => {
  // The server has the text now, and has either saved it or handed it back.
  if (event.detail.requestConfig?.verb === "post") forgetDrafts();

  const latest = [...document.querySelectorAll("#chat .lines > :not([hidden])")].at(-1);
  if (!latest) return;
  document.getElementById("announcer").textContent = latest.textContent;
  restoreDraft()?.focus({ preventScroll: true });
  document.getElementById("chat").scrollIntoView({ block: "end" });
});

if (document.querySelector("[data-new-student]")) forgetDrafts();
restoreDraft();
