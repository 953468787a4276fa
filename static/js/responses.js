// A decision here puts other buttons under the pointer, so a double click's second half must not press one.
const DOUBLE_CLICK_MILLISECONDS = 500;
const SAME_PLACE_PIXELS = 5;
let lastClick = null;

function repeatsLastClick(click) {
  if (!lastClick) return false;
  const distance = Math.hypot(click.clientX - lastClick.clientX, click.clientY - lastClick.clientY);
  return distance < SAME_PLACE_PIXELS && click.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MILLISECONDS;
}

document.addEventListener("click", (click) => {
  const isByKeyboard = click.detail === 0;
  if (isByKeyboard || !click.target.closest("[data-single-clicks] button")) return;

  if (click.detail > 1 || repeatsLastClick(click)) {
    click.preventDefault();
    click.stopPropagation();
  } else {
    lastClick = click;
  }
}, true);
