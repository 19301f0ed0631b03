// What the kit's processes say to each other. It imports nothing, so that none of them loads more than it needs.

/** A server at this port of a sandbox is not forwarded, so only that sandbox can reach it. */
export const PRIVATE_PORT = 30_999;

/** What one sandbox allows. Every path is real and absolute. */
export interface Limits {
  readonly writable: readonly string[];
  /** Exceptions to `writable`. */
  readonly readOnly: readonly string[];
  readonly hidden: readonly string[];
  /** Only macOS can hide by a pattern. */
  readonly hiddenGlobs: readonly string[];
  /** A write to a hidden folder succeeds, and lasts as long as the sandbox. An agent's program needs that for its locks. */
  readonly keepsScratchFiles?: boolean;
  /** The hidden folders for which that is so in any case. */
  readonly scratch?: readonly string[];
  /** Exceptions to `hidden`. */
  readonly visible: readonly string[];
  /** The symbolic links that are made again in a hidden folder, each with its target. */
  readonly links: readonly (readonly [path: string, target: string])[];
  /** The hosts that can be reached without asking. */
  readonly hosts: readonly string[];
  /** The ports of this computer that can be reached. */
  readonly localPorts: readonly number[];
  /** Set for every command. */
  readonly variables: Readonly<Record<string, string>>;
}

/** What the host asks a supervisor to start. */
export interface SandboxPlan {
  readonly commands: Limits;
  /** A second sandbox, for an agent's program that has file tools of its own, and the address of Tau's tools. */
  readonly agent?: Limits & { readonly mcpUrl: string };
  /** The paths that Linux protects with a mount of their own, which is lost if the path is replaced from outside. */
  readonly mounted: readonly string[];
  /** On macOS, a command may listen on a port. It can then also reach every local service. */
  readonly localServers: boolean;
}

/** How to reach a running sandbox. Each key is `port:token`. */
export interface SandboxKeys {
  readonly commands: string;
  readonly agent?: { readonly key: string; readonly mcpUrl: string };
}

export type ToSupervisor =
  | { readonly type: "start"; readonly plan: SandboxPlan; readonly folder: string }
  /** Without `refusal`, the connection is allowed. */
  | { readonly type: "host-decided"; readonly id: number; readonly refusal?: string };

export type FromSupervisor =
  | { readonly type: "started"; readonly keys: SandboxKeys }
  | { readonly type: "failed"; readonly reason: string }
  /** Whether any command, or a process that one left behind, is running. */
  | { readonly type: "busy" | "idle" }
  | { readonly type: "path-replaced"; readonly path: string }
  | { readonly type: "port-taken"; readonly port: number }
  | { readonly type: "host-wanted"; readonly id: number; readonly host: string };

/** What the server inside a sandbox reports. A command can change it, so nothing but convenience depends on it. */
export interface InsideStatus {
  readonly ports: readonly number[];
  readonly hasProcesses: boolean;
}

/** What the `enter` program gets in the variable TAU_SANDBOX. */
export interface EnterOptions {
  readonly key: string;
  /** The secret variables that are passed on all the same. */
  readonly kept: readonly string[];
  /** Added to the environment. `null` removes one. */
  readonly variables: Readonly<Record<string, string | null>>;
}

/** A connection carries one JSON value per line. Its first is a `RunRequest`, and bytes are in base64. */
export interface RunRequest {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}
export type RunInput = { readonly stdin: string | null } | { readonly signal: NodeJS.Signals };
export type RunOutput = { readonly stream: "stdout" | "stderr"; readonly data: string } | { readonly exit: number };
