// Keeps what is typed into a form until it is saved: across other pages, a reload, and signing in again.
// It applies to a signed-in person's ordinary forms with a textarea. Forms that give one name in data-keep
// share a draft. Drafts stay in this tab, and go when their writer signs out or someone else signs in.

const TEXT_BOXES = "textarea, input[type=text]";
// The edition goes with the text, so that an old draft cannot silently replace a colleague's newer save.
const KEPT_FIELDS = `${TEXT_BOXES}, select, [type=radio]:checked, [name=edition], [name=opened_on]`;

const user = document.body.dataset.user;
// Every tab can see when this browser last signed out, even a tab that was then on another site.
const writer = `${user} since ${localStorage.getItem("signedOutAt")}`;

function readDrafts() {
  const stored = JSON.parse(sessionStorage.getItem("drafts"));
  return stored?.writer === writer ? stored.drafts : {};
}

function changeDrafts(change) {
  const drafts = readDrafts();
  change(drafts);
  sessionStorage.setItem("drafts", JSON.stringify({ writer, drafts }));
}

function nameOf(form) {
  return form.dataset.keep ?? location.pathname + (form.getAttribute("action") ?? "");
}

function valuesOf(form) {
  return Object.fromEntries([...form.querySelectorAll(KEPT_FIELDS)].map((field) => [field.name, field.value]));
}

function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = form.elements[name];
    if (!field) continue;
    field.value = value;
    if (!value || !field.matches?.(TEXT_BOXES)) continue;
    field.closest("[data-more] > [hidden]")?.removeAttribute("hidden");
    field.closest("details")?.setAttribute("open", "");
  }
}

function remember(form, { isSent = false } = {}) {
  const hadFile = Boolean(form.querySelector("[type=file]")?.value);
  changeDrafts((drafts) => (drafts[nameOf(form)] = { values: valuesOf(form), hadFile, isSent }));
}

function forget(form) {
  changeDrafts((drafts) => delete drafts[nameOf(form)]);
}

// A save ends in a redirect. So do a refusal and a lost session, but the page says so or has no user.
function forgetWhatWasSaved() {
  const [navigation] = performance.getEntriesByType("navigation");
  const wasSaved = user && navigation.redirectCount > 0 && !document.querySelector("main > .notice.error");
  const stored = JSON.parse(sessionStorage.getItem("drafts"));
  if (!stored) return;

  for (const [name, draft] of Object.entries(stored.drafts)) {
    if (draft.isSent && wasSaved) delete stored.drafts[name];
    draft.isSent = false;
  }
  const hasSignedOutSince = !stored.writer.endsWith(` since ${localStorage.getItem("signedOutAt")}`);
  if (hasSignedOutSince || (user && stored.writer !== writer)) sessionStorage.removeItem("drafts");
  else sessionStorage.setItem("drafts", JSON.stringify(stored));
}

function restore(form) {
  const draft = readDrafts()[nameOf(form)];
  if (!draft) return;
  // The server has sent the text back with its errors, and perhaps a newer edition.
  if (form.querySelector("[role=alert], [aria-invalid=true]")) return remember(form);
  const boxes = [...form.querySelectorAll(TEXT_BOXES)];
  if (boxes.every((box) => box.defaultValue === (draft.values[box.name] ?? box.defaultValue))) return forget(form);

  const hiddenFields = [...form.querySelectorAll("[name=edition], [name=opened_on]")];
  const editions = Object.fromEntries(hiddenFields.map((field) => [field.name, field.value]));
  fill(form, draft.values);

  const notice = document.getElementById("restored").content.firstElementChild.cloneNode(true);
  notice.querySelector("[data-had-file]").hidden = !draft.hadFile;
  const heading = form.querySelector(":scope > h2");
  if (heading) heading.after(notice);
  else form.prepend(notice);

  form.addEventListener("reset", () => {
    fill(form, editions);
    forget(form);
    notice.remove();
  });
}

forgetWhatWasSaved();

for (const form of user ? document.querySelectorAll("form[method=post]:not([hx-post]):has(textarea)") : []) {
  restore(form);
  form.addEventListener("input", () => remember(form));
  form.addEventListener("submit", () => remember(form, { isSent: true }));
}

document.querySelector("[data-sign-out]")?.addEventListener("submit", () => {
  sessionStorage.clear();
  localStorage.setItem("signedOutAt", Date.now());
});

// Signing out in one tab takes students' text off the others too.
window.addEventListener("storage", (event) => {
  if (event.key !== "signedOutAt" || !user) return;
  sessionStorage.clear();
  location.replace(document.body.dataset.signInUrl);
});
