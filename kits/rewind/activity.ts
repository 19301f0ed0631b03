// What a turn did and when, from its transcript and the checkout's reflog.
import { existsSync, lstatSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { readOnce, threadAt, type Transcript } from "tau/kit";
import { Folder, type Git } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { isWithinSpans, type ChangeTime, type Span } from "./attribution.ts";
import { PROMPT_LEAD_MS } from "./flags.ts";
import type { GitFile } from "./objects.ts";
import type { Turn } from "./records.ts";

/** A file's times come from a coarser clock than the transcript's. */
const CLOCK_PRECISION_MS = 20;
/** Pi's transcript has its own times. Another agent's call is timed when it reaches the host, which can be late. */
const REPORT_DELAY_MS = 1000;
const REFLOG_ENTRIES = 200;
/** The Git commands that leave each kind of reflog entry, where the entry's own name is not the only one. */
const COMMANDS_BY_REFLOG_VERB: Readonly<Record<string, string>> = {
  checkout: "checkout|switch|bisect",
  reset: "reset|stash|abort",
};

export interface Command extends Span {
  readonly text: string;
}

export interface ToolActivity {
  readonly commands: Command[];
  readonly edits: Map<string, Span[]>;
}

/** When a file last changed. A deleted file has only its folder's time, and so has one that moved with its folder. */
export function changeTimeOf(root: string, path: string, since: number): ChangeTime {
  const earliest = since - CLOCK_PRECISION_MS;
  const changedAt = Folder.statsIn(root, path)?.ctimeMs ?? 0;
  for (let folder = path; changedAt < earliest && folder !== ".";) {
    folder = dirname(folder);
    const at = existsSync(join(root, folder)) ? lstatSync(join(root, folder)).ctimeMs : 0;
    if (at >= earliest) return { path, at, byFolder: true };
  }
  return { path, at: changedAt };
}

async function itemsOf(
  peer: Peer,
  { thread, turn, at }: Turn,
): Promise<{ items: Transcript.Item[]; cwd: string; runtime: string }> {
  const { info, ...latest } = await readOnce(peer, threadAt(thread));
  let { items, older } = latest;
  const opening = (): number => items.findLastIndex((item) => "prompt" in item && item.prompt === turn);
  while (older !== null && opening() < 0 && (items[0]?.at ?? at) >= at - PROMPT_LEAD_MS) {
    const page = await peer.ask(threadAt(thread), "history", { before: older });
    [items, older] = [[...page.items, ...items], page.older];
  }
  // A turn that the agent began by itself, or that was typed into a terminal, has no prompt with its id.
  const isRecent = (item: Transcript.Item): boolean =>
    (("endedAt" in item && item.endedAt) || item.at) >= at - PROMPT_LEAD_MS;
  return {
    items: opening() < 0 ? items.filter(isRecent) : items.slice(opening()),
    cwd: info.cwd,
    runtime: info.runtime,
  };
}

/** Any tool that is not known to only read or edit counts as a command. */
export async function readToolActivity(peer: Peer, turn: Turn, endedAt: number): Promise<ToolActivity> {
  const { items, cwd, runtime } = await itemsOf(peer, turn);
  const lead = runtime === "pi" ? CLOCK_PRECISION_MS : REPORT_DELAY_MS;
  const { commands, edits }: ToolActivity = { commands: [], edits: new Map() };
  for (const item of items) {
    // Nothing says when an extension's command, or the user's own, began to work.
    const isWholeTurn = item.kind === "user" ? /^[/!]/.test(item.text) : item.kind === "tool" && item.byUser;
    if (isWholeTurn) commands.push({ from: 0, to: endedAt, text: item.kind === "tool" ? item.subject : item.text });
    if (item.kind !== "tool" || item.blocked || item.action === "read" || item.action === "search") continue;
    const span = { from: item.at - lead, to: (item.endedAt ?? endedAt) + CLOCK_PRECISION_MS };
    if (item.action === "run" || item.action === "other") commands.push({ ...span, text: item.input + item.subject });
    else if (item.status !== "failed")
      for (const path of Folder.filesNamedBy(item, cwd).map((file) => relative(turn.root, file).replaceAll(sep, "/")))
        edits.set(path, [...(edits.get(path) ?? []), span]);
  }
  return { commands, edits };
}

/** The files that changed as the checkout moved to another commit, unless a command of the turn asked Git for that move. */
export async function checkedOutByOthers(
  git: Git,
  turn: Turn,
  commands: readonly Command[],
  filesAtStart: () => Promise<Map<string, GitFile>>,
): Promise<Set<string>> {
  const log = ["log", "--walk-reflogs", `--max-count=${REFLOG_ENTRIES}`, "--no-show-signature", "--date=unix"];
  // Before the first commit there is no reflog.
  const { text } = await git.runWithoutHooks(turn.root, [...log, "--format=%H %gd %gs", "HEAD", "--"], { also: [128] });
  const moves = [...text.matchAll(/^(\w+) \S+@\{(\d+)\} ?([\w-]*)/gm)];
  const paths = new Set<string>();
  for (const [number, [, to = "", seconds, verb = ""]] of moves.entries()) {
    const [at, from] = [Number(seconds) * 1000, moves[number + 1]?.[1]];
    if (at + 1000 < turn.at || from === undefined) break;
    const commandPattern = new RegExp(`\\b(git|gh|glab)\\b.*\\b(${COMMANDS_BY_REFLOG_VERB[verb] ?? verb})\\b`, "s");
    // The reflog has whole seconds.
    const spans = commands
      .filter(({ text: line }) => commandPattern.test(line))
      .map((span) => ({ ...span, from: span.from - 1000 }));
    if (verb === "commit" || isWithinSpans(spans, at)) continue;
    // A move in the second in which the turn began may be from before it. Its files are then as the baseline has them.
    const changes = await git.at(turn.root).diffTrees(from, to);
    const baseline = at < turn.at ? await filesAtStart() : undefined;
    for (const { path, after } of changes) if (!baseline || baseline.get(path)?.oid !== after?.oid) paths.add(path);
  }
  return paths;
}
