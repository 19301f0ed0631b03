import { hash } from "node:crypto";
import { counted, Prompt, readOnce, Refusal, threadAt, Transcript } from "tau/kit";
import type { Peer, ThreadView } from "../common/api.ts";
import type { Checkout } from "./checkout.ts";
import type { Checkouts, Place } from "./checkouts.ts";
import { flagsOf, notesOn, type OtherThread, PROMPT_LEAD_MS } from "./flags.ts";
import { opensTurn } from "./job.ts";
import type { Change } from "./objects.ts";
import type { RewindPreview } from "./protocol.ts";
import type { Records, Turn } from "./records.ts";

/** What the turns did in one repository. */
export interface RepositorySpan {
  readonly root: string;
  readonly added: boolean;
  /** Newest first. */
  readonly taken: Turn[];
  readonly changes: Change[];
  readonly flags: Map<string, string>;
  /** The files that a command may have changed, or whose origin is not known. */
  readonly inferred: Set<string>;
}

/** All that a thread has done from a prompt on, also on branches that it has left since. */
export interface Span extends Omit<RewindPreview, "files"> {
  readonly text: string;
  readonly repositories: RepositorySpan[];
  readonly lastPrompts: { rewound?: string; whole?: string };
}

type UserItem = Extract<Transcript.Item, { kind: "user" }>;

/** Whether it is the prompt's turn or a later one. A prompt typed into a terminal has no id. */
const reaches = ({ turn, endedAt = 0 }: Turn, { prompt, at }: UserItem): boolean => prompt === turn || endedAt >= at;

export function checkResting({ info }: ThreadView): void {
  if (info.phase) throw new Refusal("busy", "The thread is working. Stop it first.");
}

/** A thread that has been deleted has no transcript, so it counts as having written anything. */
async function readOtherThread(peer: Peer, records: Records, other: string, rewound: string): Promise<OtherThread> {
  try {
    const { items, info } = await Transcript.readWhole(peer, other);
    let ancestor = info.parent;
    while (ancestor !== undefined && ancestor !== rewound)
      ancestor = (await readOnce(peer, threadAt(ancestor))).info.parent;
    return { items, turnsAsSubAgent: ancestor === rewound ? records.of(other).turns : undefined };
  } catch (error) {
    if (error instanceof Refusal) return { items: [] };
    throw error;
  }
}

/** `taken` is newest first. */
async function changesOf(
  { objects }: Checkout,
  taken: readonly Turn[],
): Promise<{ byTurn: Change[][]; inferred: Set<string> }> {
  const byTurn: Change[][] = [];
  const inferred = new Set<string>();
  for (const { before, after, origins } of taken) {
    const own = before && after ? await objects.diffTrees(before, after) : [];
    const edited = new Set(origins?.edited);
    for (const { path } of own) if (!edited.has(path)) inferred.add(path);
    byTurn.push(own);
  }
  return { byTurn, inferred };
}

/** Says which of the prompts' work cannot be taken back, since it has no checkpoint in the thread's present folders. */
function gapsIn(places: readonly Place[], prompts: readonly UserItem[], turns: readonly Turn[]): string[] {
  const left = turns.filter((turn) => places.every(({ root }) => root !== turn.root));
  const gaps = places.flatMap(({ folder, added, root, problem }) => {
    const taken = turns.filter((turn) => turn.root === root && !turn.rewound);
    const isRecorded = (item: UserItem): boolean =>
      taken.some((turn) => item.prompt === turn.turn || (reaches(turn, item) && turn.at - PROMPT_LEAD_MS <= item.at));
    const count = prompts.filter((item) => !isRecorded(item)).length;
    if (count === 0) return [];
    const earlier = added ? undefined : left.find((turn) => !turn.added);
    const tooEarly = added
      ? "They are from before it was added, or too old."
      : "They are from before Rewind was on in this folder, or too old.";
    const why = earlier ? `They ran in ${earlier.root}, which the thread has left.` : (problem ?? tooEarly);
    return `Turns without a checkpoint${places.length > 1 ? ` in ${folder}` : ""}, whose files stay as they are: ${count}. ${why}`;
  });
  const removed = new Set(
    left.filter(({ added, files, rewound }) => added && files > 0 && !rewound).map(({ root }) => root),
  );
  return [
    ...gaps,
    ...[...removed].map((root) => `The changes in ${root} stay, since the thread no longer has that folder.`),
  ];
}

export async function spanOf(
  { peer, checkouts, records }: { peer: Peer; checkouts: Checkouts; records: Records },
  thread: string,
  { entry, turns = 1 }: { entry?: string; turns?: number },
): Promise<Span> {
  const view = await Transcript.readWhole(peer, thread);
  checkResting(view);
  const prompts = view.items.filter(opensTurn);
  const from = entry === undefined ? prompts.length - turns : prompts.findIndex((item) => item.entry === entry);
  const first = prompts[from];
  if (first?.entry === undefined) {
    const has = prompts.length === 0 ? "no turn" : `only ${counted(prompts.length, "turn")}`;
    const why = entry === undefined ? `has ${has} to rewind` : "has no such prompt on its current branch";
    throw new Refusal("invalid", `The thread ${why}.`);
  }
  const places = await checkouts.placesOf(view.info);
  const reached = records.of(thread).turns.filter((turn) => reaches(turn, first));
  const repositories: RepositorySpan[] = [];
  for (const { root, added } of places) {
    if (root === undefined) continue;
    const taken = reached.filter((turn) => !turn.rewound && turn.root === root).toReversed();
    const { byTurn, inferred } = await changesOf(checkouts.at(root), taken);
    const flags = await flagsOf(
      taken.map((turn, at) => ({ turn, paths: byTurn[at]?.map(({ path }) => path) ?? [] })),
      view.items,
      (other) => readOtherThread(peer, records, other, thread),
    );
    repositories.push({ root, added, taken, changes: byTurn.flat(), flags, inferred });
  }
  const allTaken = repositories.flatMap(({ taken }) => taken);
  return {
    entry: first.entry,
    title: Prompt.titleOf(first.text),
    turns: prompts.length - from,
    stamp: hash("sha1", JSON.stringify([prompts.at(-1)?.entry, allTaken.map(({ at }) => at)])),
    notes: [...gapsIn(places, prompts.slice(from), reached), ...notesOn(allTaken)],
    text: first.text,
    repositories,
    lastPrompts: { rewound: prompts[from - 1]?.entry, whole: prompts.at(-1)?.entry },
  };
}
