import { Approval, type Contribution, messageOf } from "tau/kit";
import { defineTool, services, Shell } from "tau/kit/host";
import * as z from "zod/mini";
import { requestApproval } from "../access/api.ts";
import type { Peer } from "../common/api.ts";
import { OUTSIDE_TOOL } from "./protocol.ts";

const KEPT_OUTPUT_LENGTH = 30_000;
const DEADLINE_MINUTES = 30;

/** Its description is how the agent learns of the sandbox. */
export const outsideTool = (peer: Peer): Contribution =>
  defineTool({
    name: OUTSIDE_TOOL,
    access: "sandbox",
    description:
      "Your commands and file tools run in a sandbox. They can write only to the project and $TMPDIR (not /tmp), and can commit and rebase only in a worktree, where `git stash`, tags and fetches do not work. Secrets, Unix sockets and the computer's local services are closed, and the user is asked about new hosts. Only after the sandbox has blocked a command that the task needs, ask the user to run it outside with this tool.",
    parameters: z.strictObject({
      command: z.string().check(z.minLength(1)),
      reason: z.string().check(z.maxLength(500)),
    }),
    async run({ input: { command, reason }, thread, cwd, addedFolders, ask, signal }) {
      const card = Approval.card(
        "Run this command outside the sandbox?",
        "code",
        [command],
        `It will run with your full permissions. The agent says: ${reason}`,
      );
      const subject = { kind: "outside-sandbox", command } as const;
      const refusal = await requestApproval(peer, { thread, folders: [cwd, ...addedFolders], subject, card, ask });
      if (refusal !== undefined) throw new Error(refusal);
      let output = "";
      const said = (text: string): void => void (output = (output + text).slice(-KEPT_OUTPUT_LENGTH));
      // Without the folder's own variables, since its PATH may name programs that the agent has written.
      const env = await peer.ask(services, "environment", {});
      const ending = AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MINUTES * 60_000)]);
      await Shell.runScript(command, { name: "The command", cwd, env, signal: ending, said }).catch(
        (error: unknown) => {
          throw new Error(`${output.toWellFormed()}\n${messageOf(error)}`.trim());
        },
      );
      return output.toWellFormed() || "The command printed nothing.";
    },
  });
