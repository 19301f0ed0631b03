// A command that an agent asks Tau to keep running, outside the agent's own shell.
import { Approval, threads } from "tau/kit";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";

export const agentCommand = z.strictObject({
  command: z
    .string()
    .check(
      z.regex(/^[^\0]*\S[^\0]*$/, "a command cannot be empty or contain a NUL character"),
      z.maxLength(30_000, "a command can be up to 30,000 characters long"),
    ),
});

/** Whether the agent's own rules and sandbox are all that limits the thread. They do not cover Tau's tools. */
export async function followsOwnRules(peer: Peer, { thread, access }: Call): Promise<boolean> {
  return access === "default" && (await peer.ask(threads, "rows", { ids: [thread] }))[0]?.runtime !== "pi";
}

/** Other agents apply their own rules and sandboxes to their commands, and this one would get around those. */
export async function checkLimits(
  peer: Peer,
  call: Call<{ command: string }>,
  kind: "server" | "program",
): Promise<void> {
  const { cwd, input, ask } = call;
  const policy = await peer.ask(services, "policy", { cwd });
  if (policy.network !== "any")
    throw new Error(
      `This project's network policy cannot be applied to a ${kind}. Run the command in your shell. ${policy.reason ?? ""}`.trim(),
    );
  if (!(await followsOwnRules(peer, call))) return;
  if ((await ask(Approval.card(`Start this ${kind}?`, "code", [input.command]))) !== true)
    throw new Error(Approval.DENIALS.byUser);
}
