// The list beside the items holds what is ticked, in order, so that searching and paging lose nothing.
const chosen = document.getElementById("chosen");
const entryFor = (id) => chosen.querySelector(`[value="${id}"]`)?.closest("li");

function showTicks() {
  for (const box of document.querySelectorAll("#offers [type=checkbox]")) box.checked = Boolean(entryFor(box.value));
  document.getElementById("none-chosen").hidden = chosen.children.length > 0;
}

function addRemoveButton(entry) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small quiet" });
  button.textContent = "Remove";
  button.ariaLabel = `Remove ${entry.textContent.trim()}`;
  button.addEventListener("click", () => {
    entry.remove();
    showTicks();
  });
  entry.append(button);
}

function choose(box) {
  const entry = document.createElement("li");
  const field = Object.assign(document.createElement("input"), { type: "hidden", name: "item", value: box.value });
  entry.append(`${box.dataset.title} `, field);
  addRemoveButton(entry);
  chosen.append(entry);
}

// A browser may know its zone by an older name than the server's list has.
function chooseOwnZone(menu) {
  const named = (timeZone) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  const own = named(undefined);
  const known = [...menu.options].map((option) => option.value);
  const isOwn = (zone) => {
    try {
      return named(zone) === own;
    } catch {
      return false;
    }
  };
  menu.value = known.includes(own) ? own : (known.find(isOwn) ?? menu.value);
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("#offers [type=checkbox]")) return;
  if (target.checked) choose(target);
  else entryFor(target.value)?.remove();
  showTicks();
});
document.addEventListener("htmx:afterSwap", showTicks);

[...chosen.children].forEach(addRemoveButton);
showTicks();
const zoneMenu = document.querySelector("[data-find-time-zone] [name=time_zone]");
if (zoneMenu) chooseOwnZone(zoneMenu);
