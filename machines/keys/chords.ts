// A chord is text such as "mod+shift+m". `mod` is ⌘ on a Mac and Ctrl elsewhere.

const MODIFIERS = ["mod", "ctrl", "meta", "alt", "shift"];
const ALIASES = new Map(
  Object.entries({
    control: "ctrl",
    cmd: "meta",
    super: "meta",
    option: "alt",
    esc: "escape",
    return: "enter",
    " ": "space",
    "+": "plus",
    arrowup: "up",
    arrowdown: "down",
    arrowleft: "left",
    arrowright: "right",
  }),
);
const KEY =
  /^(\S|f\d\d?|escape|enter|tab|space|plus|backspace|delete|insert|home|end|page(up|down)|up|down|left|right)$/u;

const named = (part: string): string => ALIASES.get(part.toLowerCase()) ?? part.toLowerCase();

function spell(held: readonly string[], key: string): string {
  return [...MODIFIERS.filter((modifier) => held.includes(modifier)), key].join("+");
}

export function isChord(text: string): boolean {
  const parts = text.split("+").map(named);
  return KEY.test(parts.pop() ?? "") && parts.every((part) => MODIFIERS.includes(part));
}

/** Returns the canonical spelling of a chord on this platform. */
export function canonical(chord: string, mac: boolean): string {
  const parts = chord.split("+").map(named);
  const key = parts.pop() ?? "";
  return spell(
    parts.map((part) => (part === (mac ? "meta" : "ctrl") ? "mod" : part)),
    key,
  );
}

export interface KeyPress {
  readonly key: string;
  readonly code: string;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  readonly altKey: boolean;
  readonly shiftKey: boolean;
}

const PLACES = new Map(
  Object.entries({
    Comma: ",",
    Period: ".",
    Slash: "/",
    Backslash: "\\",
    Semicolon: ";",
    Quote: "'",
    Backquote: "`",
    Minus: "-",
    Equal: "=",
    BracketLeft: "[",
    BracketRight: "]",
    Space: "space",
  }),
);

/** The canonical chord of a key press; `undefined` for a modifier alone. */
export function chordOfPress(press: KeyPress, mac: boolean): string | undefined {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = press;
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase() ?? PLACES.get(code);
  // Shift, a Mac's Option and other alphabets change the character, so the key's position is used for those.
  const asTyped = /^[a-z]$/i.test(key) || (/^[!-~]$/.test(key) && !shiftKey && !altKey && !code.startsWith("Digit"));
  const name = (asTyped ? undefined : place) ?? named(key);
  const held = [ctrlKey && "ctrl", metaKey && "meta", altKey && "alt", shiftKey && "shift"].filter(
    (on) => on !== false,
  );
  return KEY.test(name) ? canonical(spell(held, name), mac) : undefined;
}

/** A text field needs this chord to type or to move the caret. */
export function isForTyping(chord: string): boolean {
  return /^(shift\+)?(?!escape$|f\d)[^+]+$/.test(chord);
}

/** Browsers never pass these chords to a page, or act on them regardless. */
export function isReservedByBrowsers(chord: string, mac: boolean): boolean {
  return (
    /^mod\+(shift\+)?[ntwq]$/.test(canonical(chord, mac)) ||
    new RegExp(`^${mac ? "ctrl" : "mod"}\\+(shift\\+)?(tab|pageup|pagedown)$`).test(canonical(chord, mac))
  );
}
