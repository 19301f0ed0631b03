// Extensions start Pi again by its script or by its name, directly or through a shell, and some wait for it synchronously.
import { basename, delimiter, join } from "node:path";
import { AS_NODE } from "../../system/own-node.ts";
import { beforeEachSpawn, type Spawning } from "../../system/spawn-hook.ts";

/** Holds a `ChildSetup` as JSON. */
export const SETUP_VARIABLE = "TAU_CHILD_PI";

export interface ChildSetup {
  /** The folder of `gated-pi.cjs`, which also has a `pi` command that runs it. */
  readonly folder: string;
  /** The script of the `pi` that comes with Tau. */
  readonly cli: string;
  /** Absent if the parent serves no thread. */
  readonly gate?: { readonly url: string; readonly token: string; readonly cwd: string };
}

function redirect(how: Spawning, setup: ChildSetup): void {
  const script = join(setup.folder, "gated-pi.cjs");
  if (/^pi(\.(exe|cmd))?$/.test(basename(how.file))) {
    how.file = process.execPath;
    how.args.splice(0, 1, process.execPath, script);
  } else if (how.file === process.execPath && how.args[1] === setup.cli) how.args[1] = script;

  const pairs = (how.envPairs ??= []);
  const put = (name: string, valueFrom: (old?: string) => string): void => {
    // Windows spells the first of them "Path".
    const at = pairs.findIndex((pair) => pair.slice(0, name.length + 1).toUpperCase() === `${name}=`);
    const [old] = at < 0 ? [] : pairs.splice(at, 1);
    pairs.push(`${name}=${valueFrom(old?.slice(name.length + 1))}`);
  };
  put("PATH", (old = process.env.PATH ?? "") => (old.startsWith(setup.folder) ? old : setup.folder + delimiter + old));
  // This finds a Pi that a shell or a script starts by its path.
  const preload = `--require ${JSON.stringify(script)}`;
  put("NODE_OPTIONS", (old = "") => (old.includes(preload) ? old : `${preload} ${old}`.trim()));
  put(SETUP_VARIABLE, () => JSON.stringify(setup));
  put("TAU_CHILD_PI_NODE", () => process.execPath);
  // In the desktop app, the executable would otherwise open a window.
  if (how.file === process.execPath || how.args.some((arg) => arg.includes(process.execPath)))
    for (const [name, value] of Object.entries(AS_NODE)) put(name, () => value);
}

/** Makes any Pi below this process ask the gate. A process is left as it is if `setup` gives nothing as it starts. */
export function gateChildren(setup: () => ChildSetup | undefined): void {
  beforeEachSpawn((how) => {
    const now = setup();
    if (now) redirect(how, now);
  });
}
