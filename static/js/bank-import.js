// A bank's preview may list more items than a form may have fields. So their boxes have no names, and only
// what the creator has typed or ticked is sent, in two fields. Typed text outlasts a new preview and a reload.

const form = document.querySelector("[data-bank-import]");
const KEPT_AS = `corrections by ${document.body.dataset.user} at ${location.pathname}`;
const corrections = JSON.parse(sessionStorage.getItem(KEPT_AS)) ?? {};

function all(selector) {
  return [...form.querySelectorAll(selector)];
}

form.addEventListener("input", ({ target }) => {
  if (target.matches("[data-correction]")) {
    corrections[target.dataset.correction] = target.value;
    sessionStorage.setItem(KEPT_AS, JSON.stringify(corrections));
  }
  if (target.matches("[data-replace-all]")) {
    for (const box of all("[data-replace]")) box.checked = target.checked;
  }
  if (target.matches("[data-find]")) {
    const wanted = target.value.trim().toLowerCase();
    for (const item of all("[data-item]")) item.hidden = !item.textContent.toLowerCase().includes(wanted);
  }
});

// Typing in a box does not send the files again, or the next box would be replaced while it is being used.
form.addEventListener("change", (event) => {
  if (event.target.matches("[data-correction], [data-find]")) event.stopPropagation();
  // Another file cannot be imported until its own preview has been seen.
  if (event.target.matches("[type=file]")) form.querySelector(".confirm")?.remove();
}, true);

// Enter in the search box would send the form.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-find]")) event.preventDefault();
});

form.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.formData.set("corrections", JSON.stringify(corrections));
  detail.formData.set("replace", all("[data-replace]:checked").map((box) => box.dataset.replace).join(","));
});

let opened = [];
form.addEventListener("htmx:beforeSwap", () => (opened = all("details[open][id]").map((each) => each.id)));
form.addEventListener("htmx:afterSwap", () => {
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const box of all("[data-correction]")) box.value = corrections[box.dataset.correction] ?? box.value;
});

form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.getResponseHeader("HX-Redirect")) sessionStorage.removeItem(KEPT_AS);
});
