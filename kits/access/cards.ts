// The approval cards for the calls of Pi and of kits' tools, and what a rule would have to cover.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Approval, Patch } from "tau/kit";
import type { Call } from "tau/kit/host";
import * as z from "zod/mini";
import type { Card } from "./approvals.ts";
import { filesMeantBy } from "./paths.ts";

const edit = z.object({ oldText: z.string(), newText: z.string() });
// Strict, so that a card never leaves out an argument.
const command = z.strictObject({ command: z.string(), timeout: z.optional(z.number()) });
const written = z.strictObject({ path: z.string(), content: z.string() });
const edited = z.strictObject({ path: z.string(), edits: z.array(edit) });

/** Pi's file tools drop a leading `@`, take a file URL, and read other kinds of space as plain ones. */
export function asPiReads(given: string): string {
  const path = given.replaceAll(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "");
  try {
    return path.startsWith("file://") ? fileURLToPath(path) : path;
  } catch {
    // Pi fails on this URL too.
    return path;
  }
}

/** The question for a call, with all that it would do. */
export function approvalFor({ name, action, input, cwd }: Call): { card: Card; subject?: Approval.Subject } {
  const run = action === "run" && command.safeParse(input).data;
  if (run)
    return {
      card: Approval.card("Run this command?", "code", [run.command]),
      // Rules are matched by the grammar of Bash.
      subject: name === "bash" ? { kind: "command", command: run.command } : undefined,
    };
  const write = action === "write" && written.safeParse(input).data;
  if (write) {
    const verb = filesMeantBy(asPiReads(write.path), cwd).some((file) => existsSync(file)) ? "Overwrite" : "Create";
    return {
      card: Approval.card(`${verb} ${write.path}?`, "diff", Patch.signed("+", write.content)),
      subject: { kind: "edits", paths: [asPiReads(write.path)] },
    };
  }
  const change = action === "edit" && edited.safeParse(input).data;
  if (!change)
    return {
      card: Approval.card(`Use ${name}?`, "code", [JSON.stringify(input, null, 2)]),
      subject: action === "other" ? { kind: "tool", name } : undefined,
    };
  const hunks = change.edits.flatMap(({ oldText, newText }, at) => [
    ...(at > 0 ? [" ⋯"] : []),
    ...Patch.signed("-", oldText),
    ...Patch.signed("+", newText),
  ]);
  return {
    card: Approval.card(`Edit ${change.path}?`, "diff", hunks),
    subject: { kind: "edits", paths: [asPiReads(change.path)] },
  };
}
