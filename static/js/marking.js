// The grid asks for news only while somebody can see it.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.target.matches("[data-poll]")) event.preventDefault();
});

// What was unfolded stays so when its part of the page is renewed.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  for (const { id } of detail.target.querySelectorAll("details[open] > summary")) {
    detail.fragment.querySelector(`details:has(> #${id})`)?.setAttribute("open", "");
  }
});
