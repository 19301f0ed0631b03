import { Refusal } from "tau/kit";
import { findProgram, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { Launch } from "./machine.ts";
import { isInWorktree, type PortBlocks, rootOf } from "./port-blocks.ts";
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
  const known = scripts.length > 0 ? [`Choose one of: ${scripts.map((other) => other.name).join(", ")}.`] : [];
  throw new Refusal(
    "not-found",
    [`${cwd} has no script named ${JSON.stringify(name)}.`, ...known, ...problems].join(" "),
  );
}

/** The program that runs a server inside a sandbox, if it must run in one. */
async function sandboxFor(
  peer: Peer,
  { cwd, agentThread, needsSandbox, isResumed }: ServerSpec,
): Promise<string | undefined> {
  let wrapper = agentThread && (await peer.ask(services, "sandbox", { cwd, thread: agentThread }));
  // Nobody has asked for a resumed run, and any sandboxed agent in the checkout may have written what it executes.
  for (const folder of isResumed ? [cwd, rootOf(cwd)] : [])
    wrapper ??= await peer.ask(services, "sandbox", { cwd: folder });
  if (needsSandbox && wrapper === undefined)
    throw new Refusal("failed", "It was not started again, because its thread has left the sandbox that it ran in.");
  return wrapper;
}

/** Decides how a server's next run starts. `inUse` gives the ports that other servers have been given. */
export async function prepareLaunch(
  peer: Peer,
  blocks: PortBlocks,
  spec: ServerSpec,
  inUse: () => readonly number[],
): Promise<Launch> {
  const { cwd, name, command, isScript, agentThread, isResumed } = spec;
  const script = isScript ? await scriptNamed(peer, cwd, name) : undefined;
  const place = { cwd, thread: isResumed ? undefined : agentThread };
  const wrapper = await sandboxFor(peer, spec);
  const env: NodeJS.ProcessEnv = { ...WITHOUT_TERMINAL, ...(await peer.ask(services, "environment", place)) };
  const text = script?.command ?? command;
  // Agents write for Bash, and users for the shell that would run their script in a terminal.
  const shell = script ? (script.file === undefined ? env.SHELL : undefined) : findProgram("bash", env);
  const launch = { script: text, shell, env, wrapper };
  if (script?.isServer === false && agentThread === undefined) return launch;
  // In the project's own checkout a server keeps its usual port, which sign-in callbacks and bookmarks may name.
  if (!isInWorktree(cwd) && !script?.needsPort) return launch;
  const port = await blocks.portFor(cwd, name, inUse);
  const portArguments = script?.portArguments?.replace("%d", String(port)) ?? "";
  return { ...launch, script: text.trimEnd() + portArguments, env: { ...env, PORT: String(port) }, port };
}
