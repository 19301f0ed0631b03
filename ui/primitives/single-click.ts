// A double click acts once. Its second half would otherwise repeat the action, or land on whatever the first has moved
// under the pointer: the next row's button, the next question, or a dialog's Confirm.

const ACTIONS = "button, a[href], summary, [role=button], [role^=menuitem], [role=option], [role=tab], [role=treeitem]";
/** Each click on these counts, as on "Next match". */
const REPEATABLE = "[data-repeatable], [role=checkbox], [role=switch]";
/** A pointer event has no click count, so the second press is known by its time and place. */
const DOUBLE_CLICK_MS = 500;
const STILL_PX = 4;

/** It listens before any view does, so it holds for kits' controls too. */
export function actOncePerDoubleClick(): void {
  let acted: MouseEvent | undefined;
  const swallow = (event: MouseEvent): void => {
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  const onMouse = (event: MouseEvent): void => {
    if (event.detail > 1) {
      // A handler for double clicks, such as a tab's, still hears those whose halves are both its own.
      if (acted && (event.type !== "dblclick" || event.target !== acted.target)) swallow(event);
    } else if (event.type === "mousedown") {
      const action = event.target instanceof Element ? event.target.closest(ACTIONS) : null;
      acted = action && !action.closest(REPEATABLE) ? event : undefined;
    }
  };
  const onPointerDown = (event: PointerEvent): void => {
    if (!acted || event.pointerType !== "mouse" || event.button !== acted.button) return;
    const isStill = Math.hypot(event.x - acted.x, event.y - acted.y) < STILL_PX;
    if (isStill && event.timeStamp - acted.timeStamp < DOUBLE_CLICK_MS) event.stopImmediatePropagation();
  };
  for (const type of ["mousedown", "mouseup", "click", "dblclick"] as const) addEventListener(type, onMouse, true);
  addEventListener("pointerdown", onPointerDown, true);
  // Two clicks with typing in between are two actions, however quick they are.
  for (const type of ["keydown", "beforeinput"]) addEventListener(type, () => (acted = undefined), true);
}
