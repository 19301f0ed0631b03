import { existsSync } from "node:fs";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder, services, Shell } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { KIT } from "./protocol.ts";
import { settingIn } from "./settings.ts";

const DEADLINE_MINUTES = 10;
const KEPT_OUTPUT_LENGTH = 2000;

const teardownPlan = z.object({ cwd: z.string(), script: z.string(), thread: z.optional(z.string()) });

/** It is a job so that it never runs under a working turn. After a crash the worktree stays, and the script is not repeated. */
export function teardownJob({ peer }: GitContext): JobKind<z.infer<typeof teardownPlan>> {
  return {
    name: "teardown",
    plan: teardownPlan,
    steps: [
      {
        async run({ cwd, script, thread }, { resumed }) {
          if (resumed) throw new Refusal("failed", "The worktree was not removed.");
          let output = "";
          const said = (text: string): void => void (output = (output + text).slice(-KEPT_OUTPUT_LENGTH));
          const env = {
            ...(await peer.ask(services, "environment", { cwd, thread })),
            TAU_PROJECT: Folder.projectOf(cwd),
          };
          const signal = AbortSignal.timeout(DEADLINE_MINUTES * 60_000);
          const sandbox = await peer.ask(services, "sandbox", { cwd, thread });
          await Shell.runScript(script, { name: "The teardown script", cwd, env, sandbox, signal, said }).catch(
            (error: unknown) => {
              const reason = signal.aborted
                ? `The teardown script did not finish within ${DEADLINE_MINUTES} minutes.`
                : messageOf(error);
              throw new Refusal("failed", `${reason}\n${stripVTControlCharacters(output)}`.trim());
            },
          );
        },
        undo() {},
      },
    ],
  };
}

/** `cwd` is the folder of the worktree in which the set-up ran. One that never got its files needs no teardown. */
export async function teardownScriptOf({ peer, worktrees }: GitContext, cwd: string): Promise<string | undefined> {
  if (!existsSync(cwd)) return undefined;
  const script = settingIn(await peer.ask(services, "settings-of", { kit: KIT, cwd }), "teardown");
  return script.trim() === "" || existsSync(await worktrees.checkoutMarkerOf(cwd)) ? undefined : script;
}

export async function tearDown(context: GitContext, root: string, plan: z.infer<typeof teardownPlan>): Promise<void> {
  const request = {
    id: crypto.randomUUID(),
    doing: `running the teardown script of ${basename(root)}`,
    checkout: root,
  };
  await context.jobs.run(teardownJob(context), request, async () => ({ plan, answer: undefined }));
}
