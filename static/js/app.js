// Small behaviours that pages ask for with data- attributes.

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

function showTrouble(kind) {
  const toast = document.getElementById("trouble");
  const wanted = toast.querySelector(`[data-trouble="${kind}"]`) ?? toast.querySelector("[data-trouble=other]");
  for (const message of toast.children) message.hidden = message !== wanted;
  toast.hidden = false;
}

document.addEventListener("htmx:sendError", () => showTrouble("offline"));
window.addEventListener("online", () => (document.getElementById("trouble").hidden = true));
document.addEventListener("htmx:timeout", () => showTrouble("offline"));
document.addEventListener("htmx:responseError", (event) => {
  const { status, responseText } = event.detail.xhr;
  // An action's refusal arrives as a sentence.
  if (status === 409) document.querySelector("[data-trouble='409']").textContent = responseText;
  showTrouble(status);
});
document.addEventListener("htmx:beforeSwap", (event) => {
  if (event.detail.shouldSwap) document.getElementById("trouble").hidden = true;
});

document.addEventListener("jobEnded", () => {
  const isTyping = [...document.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue);
  if (isTyping) setTimeout(showTrouble, 100, "finished");
  else location.replace(location.pathname + location.search);
});

// A second click while the first is on its way is ignored. Disabling the button would drop its value.
on("submit", "form[method=post]", (form, event) => {
  if (event.defaultPrevented) return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 5000);
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});

on("click", "[data-show-next]", (button) => {
  const [next, another] = button.closest("[data-more]").querySelectorAll(":scope > [hidden]");
  button.hidden = !another;
  next?.removeAttribute("hidden");
  next?.querySelector("textarea").focus();
});

on("click", "[data-edit]", (button) => {
  for (const part of button.form.querySelectorAll("[data-while]")) part.hidden = part.dataset.while !== "editing";
  button.form.elements.editing.value = "1";
  button.form.elements.explanation.focus();
});

on("click", "[data-fill]", (button) => {
  const values = JSON.parse(document.getElementById(button.dataset.fill).textContent);
  for (const [name, value] of Object.entries(values)) button.form.elements[name].value = value;
  button.form.dispatchEvent(new Event("input"));
});

on("click", "[data-print]", () => print());

on("click", "[data-copy]", async (button) => {
  button.previousElementSibling.select();
  await navigator.clipboard?.writeText(button.previousElementSibling.value);
  if (navigator.clipboard) button.textContent = "Copied";
});

on("paste", "[data-change-on-paste]", (box) => {
  box.form.elements.file.value = "";
  setTimeout(() => box.blur());
});

// What is typed here survives a visit to another page, such as one that relabels a response.
const kept = document.querySelector("form[data-keep]");
for (const [name, value] of JSON.parse(sessionStorage.getItem(kept?.dataset.keep)) ?? []) {
  kept.elements[name].value = value;
  if (value) kept.elements[name].closest("[hidden]")?.removeAttribute("hidden");
  kept.querySelector("[data-restored]").hidden = false;
}
kept?.addEventListener("reset", () => {
  sessionStorage.removeItem(kept.dataset.keep);
  kept.querySelector("[data-restored]").hidden = true;
});
kept?.addEventListener("input", () => {
  const typed = [...kept.querySelectorAll("textarea, [type=text]")].map((box) => [box.name, box.value]);
  sessionStorage.setItem(kept.dataset.keep, JSON.stringify(typed));
});
kept?.addEventListener("submit", () => sessionStorage.removeItem(kept.dataset.keep));

// Refuse an oversized file before uploading it.
document.addEventListener("change", (event) => {
  const input = event.target;
  if (!input.dataset.limit) return;
  const isTooLarge = input.files[0]?.size > Number(input.dataset.limit);
  input.setCustomValidity(isTooLarge ? "This file is over 20 MB. Split it into smaller files." : "");
  input.reportValidity();
}, true);

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=radio], [type=checkbox]), select");
  if (event.key === "Escape" && isTyping) event.target.blur();
  if (event.ctrlKey || event.metaKey || event.repeat || (isTyping && !event.altKey)) return;
  // Digits go by the key's position, since Alt and some layouts change the character.
  const key = (event.altKey ? "Alt+" : "") + (event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase());
  const button = document.querySelector(`[data-key~="${CSS.escape(key)}"]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});

for (const moment of document.querySelectorAll("time[datetime]")) {
  moment.textContent = new Date(moment.dateTime).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

document.querySelector("form [role=alert]")?.scrollIntoView({ block: "center" });
(document.querySelector("[aria-invalid=true]") ?? document.querySelector("[data-focus] textarea"))?.focus();
