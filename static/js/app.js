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
window.addEventListener("online", () => {
  const toast = document.getElementById("trouble");
  toast.hidden ||= !toast.querySelector("[data-trouble=offline]").hidden;
});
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

// When a job ends the page reloads to show the result, unless that would disturb someone.
const editedForms = new Set();
on("input", "form:not([role=search])", (form) => editedForms.add(form));

document.addEventListener("jobEnded", (event) => {
  const isEditing = [...editedForms].some((form) => form.isConnected) || document.activeElement.matches("textarea");
  const panel = event.target.getBoundingClientRect();
  const hasScrolledAway = scrollY > 0 && (panel.bottom < 0 || panel.top > innerHeight);
  const isReading = hasScrolledAway || !getSelection().isCollapsed;
  // After a reload, the next key would act on something that has not been read.
  const hasShortcuts = document.querySelector("button[data-key]");

  if (isEditing || isReading || hasShortcuts) document.getElementById("job-ended").hidden = false;
  else showPageAfresh();
});

// Unlike reload(), this never sends a form again.
function showPageAfresh() {
  location.replace(location.pathname + location.search);
}

on("click", "[data-reload]", showPageAfresh);
on("click", "[data-dismiss]", (button) => (button.closest(".toast").hidden = true));

// Signing in, as in another tab, changes the CSRF token that this page was given.
function currentToken() {
  return document.cookie.match(/(?:^|; )cdp_csrf=(\w+)/)?.[1];
}

document.addEventListener("submit", (event) => {
  const field = event.target.elements.csrfmiddlewaretoken;
  if (field) field.value = currentToken() ?? field.value;
}, true);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!currentToken()) return;
  detail.headers["X-CSRFToken"] = currentToken();
  detail.formData.delete("csrfmiddlewaretoken");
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
  button.form.dispatchEvent(new Event("input", { bubbles: true }));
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
  const button = [...document.querySelectorAll(`[data-key~="${CSS.escape(key)}"]`)].find((each) => !each.closest("[hidden]"));
  if (button) {
    event.preventDefault();
    button.click();
  }
});

// A formula that has to scroll can be reached by keyboard. One that fits is no stop on the way.
const formulas = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (!target.isConnected) formulas.unobserve(target);
    else if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});

function watchFormulas() {
  for (const formula of document.querySelectorAll(".formula")) formulas.observe(formula);
}

document.addEventListener("htmx:afterSettle", watchFormulas);
watchFormulas();

for (const moment of document.querySelectorAll("time[datetime]")) {
  moment.textContent = new Date(moment.dateTime).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

document.querySelector("form [role=alert]")?.scrollIntoView({ block: "center" });
(document.querySelector("[aria-invalid=true]") ?? document.querySelector("[data-focus] textarea"))?.focus();
