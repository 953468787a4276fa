// Ticking items in the bank. Ticks last across its pages and orders, but only while the same items match,
// so that no action reaches an item that a filter has hidden.

const bar = () => document.querySelector("[data-ticks]");
const boxes = () => [...document.querySelectorAll("[data-tick]")];
let ticked = new Set();

function restore() {
  const kept = JSON.parse(sessionStorage.getItem("ticks"));
  ticked = new Set(kept && kept.matching === bar()?.dataset.ticks ? kept.ticked : []);
  show();
}

function show() {
  if (!bar()) return;
  sessionStorage.setItem("ticks", JSON.stringify({ matching: bar().dataset.ticks, ticked: [...ticked] }));
  for (const box of boxes()) box.checked = ticked.has(box.value);
  for (const field of bar().querySelectorAll("[name=item]")) field.value = [...ticked].join(",");

  const here = boxes().filter((box) => box.checked).length;
  const wholePage = document.querySelector("[data-tick-page]");
  wholePage.checked = here === boxes().length;
  wholePage.indeterminate = here > 0 && !wholePage.checked;

  const elsewhere = ticked.size > here ? `, ${(ticked.size - here).toLocaleString("en-GB")} on other pages` : "";
  bar().querySelector("[data-tick-count]").textContent = `${ticked.size.toLocaleString("en-GB")} ticked${elsewhere}`;
  bar().querySelector("[data-tick-all]")?.toggleAttribute("hidden", ticked.size === matching().length);
  bar().hidden = ticked.size === 0;
}

function matching() {
  return bar().dataset.ticks.split(",");
}

function tick(ids, isTicked) {
  for (const id of ids) ticked[isTicked ? "add" : "delete"](id);
  show();
}

on("change", "[data-tick]", (box) => tick([box.value], box.checked));
on("change", "[data-tick-page]", (box) => tick(boxes().map((each) => each.value), box.checked));
on("click", "[data-tick-all]", () => tick(matching(), true));
on("click", "[data-tick-none]", () => tick(matching(), false));

document.addEventListener("htmx:afterSwap", restore);
window.addEventListener("pageshow", restore);
restore();
