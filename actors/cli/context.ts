import type { StatePaths } from "../system/state-folder.ts";
import type { KitCommands } from "./kit-parts.ts";

export interface RunningHost {
  readonly origin: string;
  readonly warnings: readonly string[];
  signInCode(): string;
}

/** What every command is given. */
export interface CliContext {
  readonly paths: StatePaths;
  readonly version: string;
  /** The script of the `tau` command itself. */
  readonly cli: string;
  /** The folder with the types of the kit API. */
  readonly types: string;
  /** The kits that have a CLI part. Their code is not loaded yet. */
  kitCommands(): Promise<KitCommands[]>;
  /** Runs the host in this process. Returns `undefined` if the state folder has one already. */
  startHost(options: { port?: number; safe: boolean; service?: boolean }): Promise<RunningHost | undefined>;
}
