/** The key code of every key that an input method has taken. Safari gives no other sign for the key that ends one. */
const INPUT_METHOD_KEY = 229;

export function isForInputMethod(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === INPUT_METHOD_KEY;
}
