// Keeps unsent text across a reload, and tells a screen reader what is new.
const storageKey = () => `${location.pathname}#${document.querySelector("#chat [name=number]")?.value}`;

function restore() {
  const box = document.querySelector("#chat textarea");
  if (box && !box.value) box.value = sessionStorage.getItem(storageKey()) ?? "";
  return box;
}

document.addEventListener("input", (event) => {
  if (event.target.matches("#chat textarea")) sessionStorage.setItem(storageKey(), event.target.value);
});

document.addEventListener("keydown", (event) => {
  const isSending = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (isSending && event.target.matches("#chat textarea")) event.target.form.requestSubmit();
});

document.addEventListener("htmx:afterSettle", () => {
  const latest = document.querySelector("#chat .lines > :last-child");
  if (!latest) return;
  // The turn is saved, so nothing of it stays on what may be a shared computer.
  if (latest.matches(".thinking")) sessionStorage.clear();
  document.getElementById("announcer").textContent = latest.textContent;
  restore()?.focus({ preventScroll: true });
  document.getElementById("chat").scrollIntoView({ block: "end" });
});

restore();
