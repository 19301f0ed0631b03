/** The key code of any key that an input method handles. In Safari it is the only sign of the key that ends one. */
const INPUT_METHOD_KEY = 229;

export function isForInputMethod(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === INPUT_METHOD_KEY;
}
