import type { Held, Input } from "./protocol.ts";

type Modifiers = Pick<KeyboardEvent, "altKey" | "ctrlKey" | "metaKey" | "shiftKey">;
type Press = Modifiers & Pick<KeyboardEvent, "key" | "isComposing">;

const NAMED = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;
const EDITING_CHORD = /^[acxyz]$/i;

/** The client's system may not be the host's, so its main modifier becomes the host's. */
export function heldIn({ altKey, ctrlKey, metaKey, shiftKey }: Modifiers, isMac: boolean): Held {
  return [
    ...((isMac ? metaKey : ctrlKey) ? (["ControlOrMeta"] as const) : []),
    ...(altKey ? (["Alt"] as const) : []),
    ...(shiftKey ? (["Shift"] as const) : []),
  ];
}

/**
 * The key for the page. Other characters arrive as the field's text. Other chords stay Tau's, unless the screen
 * `takesAllChords`, which still leaves out the one that pastes.
 */
export function keyFor(press: Press, isMac: boolean, takesAllChords = false): Input | undefined {
  const { key, altKey, ctrlKey, metaKey } = press;
  if (press.isComposing) return undefined;
  const held = heldIn(press, isMac);
  const mod = held.includes("ControlOrMeta");
  if (NAMED.test(key)) return key === "Tab" && ctrlKey ? undefined : { type: "key", key, held };
  // Control and Alt together, and Option on a Mac, type characters.
  const isChord = takesAllChords
    ? (mod ? !altKey && !/^v$/i.test(key) : altKey && !isMac) && /^[ -~]$/.test(key)
    : mod && !altKey && EDITING_CHORD.test(key);
  if (isChord) return { type: "key", key: key.toLowerCase(), held };
  if (takesAllChords && isMac && ctrlKey && /^[a-z]$/i.test(key))
    return { type: "key", key, held: ["Control", ...held] };
  return /^[ -~]$/.test(key) && !ctrlKey && !metaKey && !altKey ? { type: "key", key, held: [] } : undefined;
}
