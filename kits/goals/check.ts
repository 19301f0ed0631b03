import { existsSync } from "node:fs";
import { messageOf, Refusal } from "tau/kit";
import { services, Shell } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { plainText, shortened } from "../triggers/host-api.ts";

const DEADLINE_MINUTES = 30;
const KEPT_OUTPUT_LENGTH = 8000;
/** Colours and redrawn lines can be most of what a program prints. */
const RAW_OUTPUT_LENGTH = 4 * KEPT_OUTPUT_LENGTH;
const PROGRESS_MS = 250;

export interface CheckRun {
  readonly cwd: string;
  readonly command: string;
  /** The check runs in this thread's sandbox, if it has one. Without it, any sandboxed thread in `cwd` counts. */
  readonly thread?: string;
  readonly signal: AbortSignal;
  /** Called with the output so far, a few times a second at most. */
  readonly onOutput?: (output: string) => void;
}

export interface CheckResult {
  readonly passed: boolean;
  /** Plain text. Of a long output, it is the start and the end. */
  readonly output: string;
  /** A sentence on how it failed, such as "The check ended with code 1." */
  readonly problem?: string;
}

/** Runs a check with the folder's environment. It rejects if the check cannot be run, or is aborted. Needs `subprocess`. */
export async function runCheck(kit: Pick<KitHost, "peer" | "clock">, run: CheckRun): Promise<CheckResult> {
  const { peer, clock } = kit;
  const { cwd, command, thread, signal, onOutput } = run;
  if (command.trim() === "") throw new Refusal("invalid", "The check is empty.");
  if (!existsSync(cwd)) throw new Refusal("not-found", `The check cannot run, because the folder ${cwd} is gone.`);
  const [env, sandbox, policy] = await Promise.all([
    peer.ask(services, "environment", { cwd, thread }),
    peer.ask(services, "sandbox", { cwd, thread }),
    peer.ask(services, "policy", { cwd }),
  ]);
  if (sandbox === undefined && policy.network !== "any")
    throw new Refusal("forbidden", "This project limits network access, so its checks can run only in the sandbox.");

  let raw = "";
  let progress: unknown;
  const output = (): string => shortened(plainText(raw), KEPT_OUTPUT_LENGTH).toWellFormed();
  const said = (text: string): void => {
    raw = shortened(raw + text, RAW_OUTPUT_LENGTH);
    if (onOutput) progress ??= clock.setTimeout(() => ((progress = undefined), onOutput(output())), PROGRESS_MS);
  };
  const late = new AbortController();
  const deadline = clock.setTimeout(() => late.abort(), DEADLINE_MINUTES * 60_000);
  const options = { name: "The check", cwd, env: { ...env, CI: "1" }, sandbox, said };
  const ended = await Shell.runScript(command, { ...options, signal: AbortSignal.any([signal, late.signal]) }).then(
    () => undefined,
    messageOf,
  );
  clock.clearTimeout(deadline);
  clock.clearTimeout(progress);
  signal.throwIfAborted();
  const problem = late.signal.aborted ? `The check did not end within ${DEADLINE_MINUTES} minutes.` : ended;
  return { passed: problem === undefined, output: output(), problem };
}
