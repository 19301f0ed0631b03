/** Parses JSON that may be cut short or damaged, and returns `undefined` if it is. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
