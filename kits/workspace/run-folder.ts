// Decides whether `tau run` starts its thread in a new worktree.
import { createInterface } from "node:readline/promises";
import { readOnce, Refusal } from "tau/kit";
import { type Cli, settingsOf } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import {
  awaitingTrust,
  defaultsToWorktree,
  type Levels,
  needsConfirming,
  SETUP_LABELS,
  SETUP_SETTINGS,
} from "./project-settings.ts";
import { inWorktree, type OwnFolder, workspace } from "./protocol.ts";

interface NewThread {
  readonly peer: Peer;
  readonly cwd: string;
  readonly addedFolders: readonly string[];
  readonly attended: boolean;
}

/** The start itself reports a folder that is missing. */
async function levelsOf(peer: Peer, cwd: string): Promise<Levels | undefined> {
  return (await readOnce(peer, settingsOf(cwd)).catch(Refusal.ignore("not-found", "invalid"))) ?? undefined;
}

export async function awaitsTrustIn(peer: Peer, cwd: string, ...names: string[]): Promise<boolean> {
  return awaitingTrust(await levelsOf(peer, cwd), names).length > 0;
}

async function askForTrust({ tell }: Cli, peer: Peer, cwd: string): Promise<void> {
  const levels = await levelsOf(peer, cwd);
  if (!needsConfirming(levels)) return;
  tell(`${cwd} has a setup script for new worktrees, which runs with your permissions.`);
  for (const [name, text] of awaitingTrust(levels, SETUP_SETTINGS)) tell(`  ${SETUP_LABELS[name]}: ${text}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal.question("Trust the project and run it? [y/N] ").finally(() => terminal.close());
  if (/^y(es)?$/i.test(typed.trim())) await peer.ask(settingsOf(cwd), "trust", { trusted: true });
}

export async function chooseWorktree(
  cli: Cli,
  { worktree, base }: { worktree?: boolean; base?: string },
  start?: NewThread,
): Promise<OwnFolder | undefined> {
  if (worktree && !start) throw new Refusal("invalid", "--worktree cannot be used with --thread.");
  const isDefault = async (): Promise<boolean> => {
    if (!start || !defaultsToWorktree(await levelsOf(start.peer, start.cwd))) return false;
    const checkout = await start.peer.ask(workspace, "checkout", { cwd: start.cwd });
    return checkout?.head !== undefined && checkout.repository === undefined;
  };
  if (!(worktree ?? (await isDefault()))) {
    if (base !== undefined) throw new Refusal("invalid", "--base can only be used with --worktree.");
    return undefined;
  }
  if (start?.attended) for (const cwd of [start.cwd, ...start.addedFolders]) await askForTrust(cli, start.peer, cwd);
  return inWorktree(base);
}
