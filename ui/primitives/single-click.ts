// A double click acts once. Its second click would otherwise repeat the action, or hit whatever the first has moved
// under the pointer, such as the next row's button, the next question or a dialog's Confirm.

const ACTIONS = "button, a[href], summary, [role=button], [role^=menuitem], [role=option], [role=tab], [role=treeitem]";
/** Every click on these controls counts, such as on "Next match". */
const REPEATABLE = "[data-repeatable], [role=checkbox], [role=switch]";
/** A pointer event has no click count, so the second press is known by its time and place. */
const DOUBLE_CLICK_MS = 500;
const MOVE_TOLERANCE_PX = 4;

function controlAt({ target }: Event): Element | null {
  return target instanceof Element
    ? target.closest(`${ACTIONS}, ${REPEATABLE}, input[type=checkbox], input[type=radio]`)
    : null;
}

/** This listens before any view does, so it applies to kits' controls too. */
export function actOncePerDoubleClick(): void {
  let first: { press: MouseEvent; control: Element | null; acted: boolean } | undefined;
  /** The first click has acted, or has uncovered a control, as a click on a dialog's backdrop does. */
  const isSurplus = (event: MouseEvent): boolean =>
    first !== undefined && (first.acted || ![null, first.control].includes(controlAt(event)));
  const swallow = (event: MouseEvent): void => {
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  const onMouse = (event: MouseEvent): void => {
    if (event.detail > 1) {
      // A double-click handler, such as a tab's, is still called if both clicks were on its element.
      if (isSurplus(event) && (event.type !== "dblclick" || event.target !== first?.press.target)) swallow(event);
    } else if (event.type === "mousedown") {
      const control = controlAt(event);
      first = { press: event, control, acted: Boolean(control?.closest(ACTIONS) && !control.closest(REPEATABLE)) };
    }
  };
  const onPointerDown = (event: PointerEvent): void => {
    const press = first?.press;
    if (!press || !isSurplus(event) || event.pointerType !== "mouse" || event.button !== press.button) return;
    const isStill = Math.hypot(event.x - press.x, event.y - press.y) < MOVE_TOLERANCE_PX;
    if (isStill && event.timeStamp - press.timeStamp < DOUBLE_CLICK_MS) event.stopImmediatePropagation();
  };
  for (const type of ["mousedown", "mouseup", "click", "dblclick"] as const) addEventListener(type, onMouse, true);
  addEventListener("pointerdown", onPointerDown, true);
  // Two clicks with typing in between are two actions, however quick they are.
  for (const type of ["keydown", "beforeinput"]) addEventListener(type, () => (first = undefined), true);
}
