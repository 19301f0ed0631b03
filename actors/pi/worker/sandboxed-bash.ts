import { createRequire } from "node:module";
import type { BashOperations } from "@earendil-works/pi-coding-agent";
import type { SandboxEntry } from "../../../machines/protocol/sandbox.ts";

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

interface Client {
  runScript(
    argument: string,
    script: string,
    options: { cwd: string; env: NodeJS.ProcessEnv; signal: AbortSignal; onData: (bytes: Buffer) => void },
  ): Promise<number>;
}

/** Runs the commands of Pi's bash tool through the sandbox's client. Pi tells an abort and a timeout by these messages. */
export function sandboxedBash({ module, argument }: NonNullable<SandboxEntry["client"]>): BashOperations {
  return {
    async exec(script, cwd, { onData, signal: stopped, timeout, env = process.env }) {
      if (timeout !== undefined && !(timeout > 0)) throw new Error("The timeout must be a positive number of seconds.");
      const late = timeout && AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), MAX_TIMEOUT_MS));
      const signal = AbortSignal.any([stopped || [], late || []].flat());
      const client = createRequire(module)(module) as Client;
      const exitCode = signal.aborted ? null : await client.runScript(argument, script, { cwd, env, signal, onData });
      if (stopped?.aborted) throw new Error("aborted");
      if (late && late.aborted) throw new Error(`timeout:${timeout}`);
      return { exitCode };
    },
  };
}
