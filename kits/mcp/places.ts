// Opens a runtime's set-up for one request, and ends every process that the request has started.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal } from "tau/kit";
import { Folder, ProcessTag, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { ClaudeSetup } from "./claude-setup.ts";
import { CodexSetup } from "./codex-setup.ts";
import { GeminiSetup } from "./gemini-setup.ts";
import { OpenCodeSetup } from "./opencode-setup.ts";
import { piScript, PiSetup } from "./pi-setup.ts";
import { isKnownKind, type Kind, type Target } from "./protocol.ts";
import type { Place, Setup } from "./setup.ts";

const DEADLINE_MS = 90_000;
const SETUPS: Record<Kind, new (place: Place) => Setup> = {
  pi: PiSetup,
  "claude-code": ClaudeSetup,
  codex: CodexSetup,
  gemini: GeminiSetup,
  opencode: OpenCodeSetup,
};
const WORKER_TAG = process.env[ProcessTag.VARIABLE] ?? "";

export interface Runtime {
  readonly id: string;
  readonly label: string;
  readonly kind: Kind;
}

/** Pi, and each installed program whose set-up the kit knows. */
export async function installedRuntimes(peer: Peer): Promise<Runtime[]> {
  const others = (await peer.ask(services, "programs", {})).flatMap(
    ({ id, label, executable, program: { id: kind } }) => (executable && isKnownKind(kind) ? { id, label, kind } : []),
  );
  return [{ id: "pi", label: "Pi", kind: "pi" }, ...others];
}

async function piLaunch(peer: Peer): Promise<Pick<Place, "executable" | "args" | "env" | "cwd">> {
  const { home, piAgent, state } = await peer.ask(services, "folders", {});
  const shell = await peer.ask(services, "environment", {});
  // Pi's library lists the skills in this process. It looks for ~/.agents, and may ask npm where its packages are.
  Object.assign(process.env, { HOME: home, PATH: shell.PATH ?? "" });
  const cwd = join(state, "empty");
  await mkdir(cwd, { recursive: true });
  const asNode = "electron" in process.versions && { ELECTRON_RUN_AS_NODE: "1" };
  const env = { ...shell, ...asNode, PI_CODING_AGENT_DIR: piAgent };
  return { executable: process.execPath, args: [piScript()], env, cwd };
}

export async function withSetup<Result>(
  peer: Peer,
  target: Target,
  work: (setup: Setup, place: Place) => Promise<Result>,
  limit = AbortSignal.timeout(DEADLINE_MS),
): Promise<Result> {
  const runtime = (await installedRuntimes(peer)).find(({ id }) => id === target.runtime);
  if (!runtime) throw new Refusal("not-found", `${target.runtime} is not installed.`);
  const launch =
    runtime.kind === "pi" ? await piLaunch(peer) : await peer.ask(services, "program-launch", { runtime: runtime.id });
  const { home } = await peer.ask(services, "folders", {});
  const folder =
    target.project && Folder.projectOf(await peer.ask(services, "resolve-folder", { path: target.project }));
  // The home folder's files are the user's own.
  const project = folder === home ? undefined : folder;
  const trusted = project !== undefined && (await peer.ask(services, "is-trusted", { cwd: project }));
  const tag = `${WORKER_TAG}${crypto.randomUUID()}/`;
  const env = { ...launch.env, [ProcessTag.VARIABLE]: tag };
  const ended = new AbortController();
  const signal = AbortSignal.any([limit, ended.signal]);
  const place = {
    ...launch,
    label: runtime.label,
    env,
    home,
    project,
    trusted,
    signal,
    cwd: trusted ? project : launch.cwd,
  };
  const setup = new SETUPS[runtime.kind](place);
  const late = new Promise<never>((_, reject) =>
    limit.addEventListener("abort", () => reject(new Error(`${runtime.label} did not finish in time.`))),
  );
  try {
    limit.throwIfAborted();
    return await Promise.race([late, work(setup, place)]);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("failed", messageOf(error));
  } finally {
    await setup.close?.();
    ended.abort();
    ProcessTag.kill(tag);
  }
}
