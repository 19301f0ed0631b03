import * as z from "zod/mini";
import { isChord } from "./chords.ts";
import { whenClauseError } from "./when.ts";

const binding = z.union([z.string(), z.object({ key: z.string(), when: z.optional(z.string()) })]);

/** The chords that a user gives one command. A bare chord keeps the command's own condition. */
export const keymapEntry = z.array(binding).check(
  z.superRefine((bindings, context) => {
    for (const given of bindings) {
      const { key, when = "" } = typeof given === "string" ? { key: given } : given;
      const message = isChord(key) ? whenClauseError(when) : `"${key}" is not a chord like "mod+shift+k"`;
      if (message) context.addIssue({ code: "custom", message });
    }
  }),
);
export type KeymapEntry = z.infer<typeof keymapEntry>;
/** The user's chords, by the id of their command. */
export type Keymap = Readonly<Record<string, KeymapEntry | undefined>>;
