export type Column = "runtimes" | "models" | "thinking";

export type PickerAction =
  | { readonly type: "move"; readonly by: number }
  | { readonly type: "column"; readonly to: Column }
  | { readonly type: "runtime"; readonly by: number }
  | { readonly type: "favourite"; readonly index: number }
  | { readonly type: "choose" | "select" | "pin" | "hide" };

export interface PickerPlace {
  readonly column: Column;
  readonly hasLevels: boolean;
  /** Whether the search field's caret is at the start. */
  readonly atStart: boolean;
  readonly atEnd: boolean;
}

const ACTIONS = new Map<string, PickerAction>([
  ["down", { type: "move", by: 1 }],
  ["up", { type: "move", by: -1 }],
  ["pagedown", { type: "move", by: 8 }],
  ["pageup", { type: "move", by: -8 }],
  ["enter", { type: "choose" }],
  ["shift+enter", { type: "select" }],
  ["alt+enter", { type: "pin" }],
  ["alt+shift+enter", { type: "hide" }],
  ["mod+shift+down", { type: "runtime", by: 1 }],
  ["mod+shift+up", { type: "runtime", by: -1 }],
]);

/** What a chord does in the model picker; `undefined` leaves it to the search field. */
export function pickerAction(
  chord: string,
  { column, hasLevels, atStart, atEnd }: PickerPlace,
): PickerAction | undefined {
  const digit = /^mod\+([1-9])$/.exec(chord)?.[1];
  if (digit) return { type: "favourite", index: Number(digit) - 1 };
  if (chord === "left" && column === "thinking") return { type: "column", to: "models" };
  if (chord === "left" && column === "models" && atStart) return { type: "column", to: "runtimes" };
  if (chord === "right" && column === "runtimes") return { type: "column", to: "models" };
  if (chord === "right" && column === "models" && atEnd && hasLevels) return { type: "column", to: "thinking" };
  return ACTIONS.get(chord);
}

/** One step wraps around; a page stops at the end. */
export function moved(from: number, by: number, length: number): number {
  return Math.abs(by) === 1 ? (from + by + length) % length : Math.max(0, Math.min(length - 1, from + by));
}
