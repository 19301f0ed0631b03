/** The key code of any key that an input method handles. In Safari it is the only sign of the key that ends one. */
const INPUT_METHOD_KEY = 229;

export function isForInputMethod(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === INPUT_METHOD_KEY;
}

/**
 * Safari sends the Enter or Escape that ends a composition after `compositionend`, so `isComposing` is false for it.
 * This keeps that key from every handler, a kit's too.
 */
export function ignoreKeysThatEndComposition(): void {
  const ignore = (event: KeyboardEvent): void => {
    const endsOne = !event.isComposing && isForInputMethod(event) && ["Enter", "Escape"].includes(event.key);
    if (endsOne) event.stopImmediatePropagation();
  };
  addEventListener("keydown", ignore, { capture: true });
}
