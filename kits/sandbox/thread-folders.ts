// The files that the kit keeps for one thread in Tau's state folder, and the scripts through which commands enter.
import { renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { sandboxes } from "tau/kit/host";
import { shellWord } from "../common/protocol.ts";
import type { EnterOptions, SandboxKeys } from "./messages.ts";
import { markUsed } from "./pruning.ts";
import { withoutSecretVariables } from "./secret-variables.ts";

type Opener = Parameters<typeof sandboxes.of>[0];
export type SandboxRequest = Parameters<Opener>[0];
export type SandboxEntry = Awaited<ReturnType<Opener>>;

/** In the desktop app, `process.execPath` is Electron. */
export const AS_NODE: Record<string, string> = "electron" in process.versions ? { ELECTRON_RUN_AS_NODE: "1" } : {};

interface ScriptOptions {
  /** The built `enter` program. */
  readonly enter: string;
  readonly bash: string;
  readonly keys: SandboxKeys;
  /** What the thread's folder adds to the environment. */
  readonly variables: EnterOptions["variables"];
  /** The secret variables that are passed on all the same. */
  readonly kept: Record<"commands" | "agent", readonly string[]>;
}

/** A shell may be reading the old file, so it is not written in place. */
function replace(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o700 });
  renameSync(`${path}.new`, path);
}

export class ThreadFolders {
  readonly root: string;
  readonly caches: string;
  readonly temporary: string;
  readonly attachments: string;
  readonly command: string;
  readonly script: string;
  readonly shell: string;
  readonly program: string;
  readonly clientOptions: string;

  constructor(state: string, thread: string, isScratch = false) {
    const name = encodeURIComponent(thread).replaceAll(".", "%2E");
    this.root = join(state, "sandboxes", "threads", name, isScratch ? "scratch" : "");
    this.caches = join(state, "sandboxes", "caches");
    this.temporary = join(this.root, "tmp");
    this.attachments = join(this.root, "attachments");
    this.command = join(this.root, "command");
    this.script = join(this.root, "script");
    this.shell = join(this.root, "bin", "bash");
    this.program = join(this.root, "program");
    this.clientOptions = join(this.root, "client.json");
  }

  make(): void {
    for (const folder of [this.temporary, this.attachments, dirname(this.shell)]) markUsed(folder);
  }

  writeScripts({ enter, bash, keys, variables, kept }: ScriptOptions): void {
    const line = (options: EnterOptions, args: string): string => {
      const set = Object.entries({ ...AS_NODE, TAU_SANDBOX: JSON.stringify(options) }).map(
        ([name, value]) => `${name}=${shellWord(value)}`,
      );
      // These options may name a file of the project, which must not be loaded outside the sandbox.
      return `TAU_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= ${set.join(" ")} exec ${shellWord(process.execPath)} ${shellWord(enter)} ${args}`;
    };
    const forCommands = {
      key: keys.commands,
      kept: kept.commands,
      variables: withoutSecretVariables(variables, kept.commands),
    };
    const scripts = {
      [this.command]: line({ ...forCommands, variables: {} }, '"$@"'),
      [this.script]: line(forCommands, `${shellWord(bash)} -c "$1"`),
      // A script that starts the agent's own program, as a version manager's does, is not one of its commands.
      [this.shell]: `case $1 in -*) ;; *) exec ${shellWord(bash)} "$@" ;; esac\n${line(forCommands, `${shellWord(bash)} "$@"`)}`,
      [this.program]: keys.agent ? line({ key: keys.agent.key, kept: kept.agent, variables: {} }, '"$@"') : "exit 125",
    };
    for (const [path, text] of Object.entries(scripts)) replace(path, `#!/bin/sh\n${text}\n`);
    replace(this.clientOptions, JSON.stringify({ ...forCommands, bash }));
  }
}
