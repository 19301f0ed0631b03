import { Approval, Patch } from "tau/kit";
import { type Call, gates, type HostPart } from "tau/kit/host";
import * as z from "zod/mini";

const edit = z.object({ oldText: z.string(), newText: z.string() });
// Strict, so that a card never leaves out an argument.
const command = z.strictObject({ command: z.string(), timeout: z.optional(z.number()) });
const written = z.strictObject({ path: z.string(), content: z.string() });
const edited = z.strictObject({ path: z.string(), edits: z.array(edit) });

/** The question for a call, with all that it would do. */
export function approvalFor({ name, action, input }: Call): Parameters<Call["ask"]>[0] {
  const run = action === "run" && command.safeParse(input).data;
  if (run) return Approval.card("Run this command?", "code", [run.command]);
  const write = action === "write" && written.safeParse(input).data;
  if (write)
    return Approval.card(
      `Write ${write.path}, in place of all that it holds?`,
      "diff",
      Patch.signed("+", write.content),
    );
  const change = action === "edit" && edited.safeParse(input).data;
  if (!change) return Approval.card(`Use ${name}?`, "code", [JSON.stringify(input, null, 2)]);
  const hunks = change.edits.flatMap(({ oldText, newText }, at) => [
    ...(at > 0 ? [" ⋯"] : []),
    ...Patch.signed("-", oldText),
    ...Patch.signed("+", newText),
  ]);
  return Approval.card(`Edit ${change.path}?`, "diff", hunks);
}

export default (() => [
  gates.of({
    enforcesAccess: true,
    async check(call) {
      const { access, action, name } = call;
      if (access === "default" || access === "full" || action === "read" || action === "search") return undefined;
      if (access === "read-only")
        return `This thread is read-only, so ${name} was not run. ${Approval.DENIALS.readOnly}`;
      return (await call.ask(approvalFor(call))) === true ? undefined : Approval.DENIALS.byUser;
    },
  }),
]) satisfies HostPart;
