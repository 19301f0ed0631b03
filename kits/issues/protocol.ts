import { repeatable } from "tau/kit";
import * as z from "zod/mini";

/** The kinds of context chip that this kit makes. */
export const ISSUE = "issue";
export const PULL_REQUEST = "pull-request";

const listed = z.object({ reference: z.string(), title: z.string(), isRequest: z.boolean() });
export type Listed = z.infer<typeof listed>;

const loaded = z.object({
  context: z.object({ kind: z.string(), label: z.string(), text: z.string(), source: z.string() }),
  /** For an open request of this repository: its branch, and the remote and base that it has there. */
  branch: z.optional(z.object({ name: z.string(), remote: z.string(), base: z.string() })),
  /** Why a request's branch is not offered. */
  note: z.optional(z.string()),
});
export type Loaded = z.infer<typeof loaded>;

const text = z.string().check(z.maxLength(2000));

/** Reads use the user's login to the forge, so a read-only device may not ask. */
export const issues = {
  path: "kit/tau.issues",
  protocol: {
    messages: {
      /** The open issues and requests that fit what was typed after `#`. Empty if the project has no forge. */
      search: repeatable("write", { cwd: z.string(), query: text }, z.array(listed)),
      /** `reference` is `12`, `#12`, `!12` or an address on the project's forge. */
      read: repeatable("write", { cwd: z.string(), reference: text }, loaded),
    },
  },
};
