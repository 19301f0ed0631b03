import { type Peer, Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import type { Launch } from "./machine.ts";
import { isInWorktree, type PortBlocks } from "./port-blocks.ts";
import { type FolderScripts, type RunnableScript, scriptsIn } from "./scripts.ts";
import type { ServerSpec } from "./server.ts";

/** A server runs on the host, which may be far from the user, so it opens no browser there. */
const WITHOUT_TERMINAL = { BROWSER: "none", PYTHONUNBUFFERED: "1" };

export async function readScripts(peer: Peer, cwd: string): Promise<FolderScripts> {
  return scriptsIn(cwd, (await peer.ask(services, "settings-of", { kit: "tau.workspace", cwd })).scripts);
}

export async function scriptNamed(peer: Peer, cwd: string, name: string): Promise<RunnableScript> {
  const { scripts, problems } = await readScripts(peer, cwd);
  const script =
    scripts.find((other) => other.name === name) ??
    scripts.find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (script) return script;
  const known = scripts.length > 0 ? [`It has: ${scripts.map((other) => other.name).join(", ")}.`] : [];
  throw new Refusal(
    "not-found",
    [`${cwd} has no script named ${JSON.stringify(name)}.`, ...known, ...problems].join(" "),
  );
}

/** Decides how a server's next run starts. `inUse` gives the ports that other servers have been given. */
export async function prepareLaunch(
  peer: Peer,
  blocks: PortBlocks,
  { cwd, name, command, isScript, agentThread, isResumed }: ServerSpec,
  inUse: () => readonly number[],
): Promise<Launch> {
  const script = isScript ? await scriptNamed(peer, cwd, name) : undefined;
  // Nobody has asked for a resumed run, and any sandboxed agent in the folder may have written what it executes.
  const isConfinable = isResumed || agentThread !== undefined;
  const place = { cwd, thread: isResumed ? undefined : agentThread };
  const wrapper = isConfinable ? await peer.ask(services, "sandbox", place) : undefined;
  const env = { ...WITHOUT_TERMINAL, ...(await peer.ask(services, "environment", place)) };
  const text = script?.command ?? command;
  if (script?.isServer === false) return { script: text, env, wrapper };
  // In the project's own checkout a server keeps its usual port, which sign-in callbacks and bookmarks may name.
  if (!isInWorktree(cwd) && !script?.needsPort) return { script: text, env, wrapper };
  const port = await blocks.portFor(cwd, name, inUse);
  const portArguments = script?.portArguments?.replace("%d", String(port)) ?? "";
  return { script: text.trimEnd() + portArguments, env: { ...env, PORT: String(port) }, port, wrapper };
}
