/** The permissions that a manifest may ask for, as the grant dialog words them. A `full` one gives access to everything else. */
export const PERMISSIONS = {
  "threads:read": { full: false, text: "Read every thread, and be notified when turns start and end" },
  "threads:write": { full: true, text: "Start, prompt, answer and change threads, whose agents run commands as you" },
  tools: { full: false, text: "Give agents tools, which may ask you questions" },
  gates: { full: false, text: "See each tool call, and refuse it or ask you first" },
  policy: { full: false, text: "Limit the hosts that a project's commands may reach" },
  media: { full: false, text: "Offer and read pictures and recordings of turns" },
  models: { full: false, text: "Send prompts of its own to your models, at your cost" },
  clients: { full: false, text: "See which kinds of device are connected" },
  network: { full: false, text: "Make this computer reachable at addresses of its own, where devices can ask to pair" },
  commands: { full: false, text: "Look up where programs are installed" },
  machines: { full: true, text: "Run agents and extensions on your other machines" },
  files: { full: true, text: "Read and write your files" },
  subprocess: { full: true, text: "Run programs, with your shell's environment" },
  native: { full: true, text: "Load native code" },
} as const;
export type Permission = keyof typeof PERMISSIONS;

export interface Reach {
  readonly permissions: readonly Permission[];
  readonly host?: string;
  readonly worker?: string;
  readonly window?: string;
  readonly view?: string;
  readonly pi?: string;
  readonly cli?: string;
  readonly styles?: string;
  readonly runtimes?: readonly unknown[];
}

/** Returns whether a kit is only a stylesheet. */
export function isTheme({ host, worker, window, view, pi, cli, styles }: Reach): boolean {
  return styles !== undefined && (host ?? worker ?? window ?? view ?? pi ?? cli) === undefined;
}

/** Lists everything that the user agrees to by allowing a kit. */
export function claimsOf(reach: Reach): { text: string; full: boolean }[] {
  const { permissions, host, worker, window, view, pi, cli, styles, runtimes } = reach;
  const claims = [
    view !== undefined && { full: true, text: "Run in Tau's interface, where it can do everything you can" },
    window !== undefined && { full: true, text: "Run inside the desktop app, with your permissions" },
    pi !== undefined && { full: true, text: "Run inside Pi, with your permissions" },
    cli !== undefined && { full: true, text: "Add commands to `tau`, which run with your permissions" },
    runtimes !== undefined && { full: true, text: "Run an agent's program, with your shell's environment" },
    ...[...new Set(permissions)].toSorted().map((permission) => PERMISSIONS[permission]),
    // Node's permission model does not cover the network.
    (host ?? worker) !== undefined && { full: false, text: "Run a background process, which can use the network" },
    styles !== undefined && { full: false, text: "Change how Tau looks" },
  ];
  return claims.filter((claim) => claim !== false).toSorted((a, b) => Number(b.full) - Number(a.full));
}

export const FULL_TRUST =
  "Tau cannot isolate this extension. Allowing it means full trust: it can do anything that you can on this machine.";

/** The permission to write to threads includes reading them. */
export function covers(granted: readonly Permission[], needed: Permission): boolean {
  return granted.includes(needed) || (needed === "threads:read" && granted.includes("threads:write"));
}
