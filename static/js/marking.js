// The grid is renewed only when that would disturb nobody, and only while somebody can see it.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (!event.target.matches("[data-poll]")) return;
  const isInUse = document.querySelector("#glance details[open]") || !getSelection().isCollapsed;
  if (document.hidden || isInUse) event.preventDefault();
});
