// Keeps unsent text across a reload, and tells a screen reader what is new.
const storageKey = () => `${location.pathname}#${document.querySelector("#chat [name=number]")?.value}`;

function restore() {
  const box = document.querySelector("#chat textarea");
  if (box && !box.value) box.value = sessionStorage.getItem(storageKey()) ?? "";
  return box;
}

// Someone who presses Back lands on the link's first page, and would otherwise have to start again.
function rememberPlace() {
  const start = document.querySelector("[data-started-at]")?.dataset.startedAt;
  if (!start) return;
  if (document.querySelector("#chat :is(form, .thinking)")) sessionStorage.setItem(start, location.pathname);
  else sessionStorage.removeItem(start);
}

window.addEventListener("pageshow", (event) => {
  const offer = document.getElementById("carry-on");
  if (!offer) return rememberPlace();
  // The next student at this computer opens the link afresh, and is offered nothing.
  const cameBack = event.persisted || performance.getEntriesByType("navigation")[0].type === "back_forward";
  const place = cameBack && sessionStorage.getItem(location.pathname);
  offer.hidden = !place;
  if (place) offer.querySelector("a").href = place;
});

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
  rememberPlace();
  document.getElementById("announcer").textContent = latest.textContent;
  restore()?.focus({ preventScroll: true });
  document.getElementById("chat").scrollIntoView({ block: "end" });
});

restore();
