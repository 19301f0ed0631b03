// Decides whether `tau run` starts its thread in a new worktree.
import { createInterface } from "node:readline/promises";
import { type OwnFolder, type Peer, readOnce, Refusal } from "tau/kit";
import { type Cli, settingsOf } from "tau/kit/cli";
import {
  awaitingTrust,
  defaultsToWorktree,
  needsConfirming,
  SETUP_LABELS,
  SETUP_SETTINGS,
} from "./project-settings.ts";
import { inWorktree, workspace } from "./protocol.ts";

interface NewThread {
  readonly peer: Peer;
  readonly cwd: string;
  readonly attended: boolean;
}

export async function awaitsTrustIn(peer: Peer, cwd: string, ...names: string[]): Promise<boolean> {
  return (
    awaitingTrust((await readOnce(peer, settingsOf(cwd)).catch(Refusal.ignore("not-found"))) ?? undefined, names)
      .length > 0
  );
}

async function askForTrust({ tell }: Cli, { peer, cwd }: NewThread, settings: [string, string][]): Promise<void> {
  tell(`${cwd} has a set-up for new worktrees, which runs with your rights.`);
  for (const [name, text] of settings) tell(`  ${SETUP_LABELS[name]}: ${text}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal.question("Trust the project and run it? [y/N] ").finally(() => terminal.close());
  if (/^y(es)?$/i.test(typed.trim())) await peer.ask(settingsOf(cwd), "trust", { trusted: true });
}

export async function chooseWorktree(
  cli: Cli,
  { worktree, base }: { worktree?: boolean; base?: string },
  start?: NewThread,
): Promise<OwnFolder | undefined> {
  // The start itself reports a folder that is missing.
  const levels =
    start && worktree !== false
      ? ((await readOnce(start.peer, settingsOf(start.cwd)).catch(Refusal.ignore("not-found", "invalid"))) ?? undefined)
      : undefined;
  const isDefault = async (): Promise<boolean> => {
    if (!start || !defaultsToWorktree(levels)) return false;
    const checkout = await start.peer.ask(workspace, "checkout", { cwd: start.cwd });
    return checkout?.head !== undefined && checkout.repository === undefined;
  };
  if (!(worktree ?? (await isDefault()))) {
    if (base !== undefined) throw new Refusal("invalid", "--base goes with --worktree.");
    return undefined;
  }
  if (start?.attended && needsConfirming(levels)) await askForTrust(cli, start, awaitingTrust(levels, SETUP_SETTINGS));
  return inWorktree(base);
}
