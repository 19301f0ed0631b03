// The approval cards for the calls of Pi and of kits' tools, and what a rule would have to cover.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Approval, Patch } from "tau/kit";
import * as z from "zod/mini";
import type { Call } from "../common/host-api.ts";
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

export interface Asked {
  readonly card: Card;
  readonly subject?: Approval.Subject;
}

/** "Create" or "Overwrite". */
export function verbForWriting(path: string, cwd: string): string {
  return filesMeantBy(path, cwd).some((file) => existsSync(file)) ? "Overwrite" : "Create";
}

/** A rule for a tool that runs whatever it is given would allow everything, so none is offered. */
export function toolSubject(name: string, input: unknown): Approval.Subject | undefined {
  const runsCode = Object.keys(input ?? {}).some((key) => /^(command|cmd|script|code)$/i.test(key));
  return runsCode ? undefined : { kind: "tool", name };
}

/** The question for a call, with all that it would do. */
export function approvalFor({ name, action, input, cwd }: Call): Asked {
  const shortened = (path: string): string => (path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path);
  const run = action === "run" && command.safeParse(input).data;
  if (run)
    return {
      card: Approval.card("Run this command?", "code", [run.command]),
      // Rules are matched by the grammar of Bash.
      subject: name === "bash" ? { kind: "command", command: run.command } : undefined,
    };
  const write = action === "write" && written.safeParse(input).data;
  if (write) {
    const verb = verbForWriting(asPiReads(write.path), cwd);
    return {
      card: Approval.card(`${verb} ${shortened(write.path)}?`, "diff", Patch.signed("+", write.content)),
      subject: { kind: "edits", paths: [asPiReads(write.path)] },
    };
  }
  const change = action === "edit" && edited.safeParse(input).data;
  if (!change)
    return {
      card: Approval.card(`Use ${name}?`, "code", [JSON.stringify(input, null, 2)]),
      subject: action === "other" ? toolSubject(name, input) : undefined,
    };
  const hunks = change.edits.flatMap(({ oldText, newText }, at) => [
    ...(at > 0 ? [" ⋯"] : []),
    ...Patch.signed("-", oldText),
    ...Patch.signed("+", newText),
  ]);
  return {
    card: Approval.card(`Edit ${shortened(change.path)}?`, "diff", hunks),
    subject: { kind: "edits", paths: [asPiReads(change.path)] },
  };
}
