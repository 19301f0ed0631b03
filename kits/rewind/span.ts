import { hash } from "node:crypto";
import {
  counted,
  messageOf,
  type Peer,
  Prompt,
  readOnce,
  Refusal,
  threadAt,
  type ThreadView,
  Transcript,
} from "tau/kit";
import type { Checkout } from "./checkout.ts";
import type { Checkouts } from "./checkouts.ts";
import { flagsOf, notesOn, type OtherThread, PROMPT_LEAD_MS } from "./flags.ts";
import { opensTurn } from "./job.ts";
import type { Change } from "./objects.ts";
import type { RewindPreview } from "./protocol.ts";
import type { Records, Turn } from "./records.ts";

/** All that a thread has done from a prompt on, also on branches that it has left since. */
export interface Span extends Omit<RewindPreview, "files"> {
  readonly text: string;
  /** Newest first. */
  readonly taken: Turn[];
  readonly changes: Change[];
  readonly flags: Map<string, string>;
  /** The files that a command may have changed, or whose origin is not known. */
  readonly inferred: Set<string>;
  readonly lastPrompts: { rewound?: string; whole?: string };
  readonly checkout?: Checkout;
}

/** Whether it is the prompt's turn or a later one. A prompt typed into a terminal has no id. */
const reaches = ({ turn, endedAt = 0 }: Turn, { prompt, at }: Extract<Transcript.Item, { kind: "user" }>): boolean =>
  prompt === turn || endedAt >= at;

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
    const why = entry === undefined ? `has ${has} to take back` : "has no such prompt, or has left it behind";
    throw new Refusal("invalid", `The thread ${why}.`);
  }
  const found = await checkouts.rootOf(view.info.cwd).then(
    (root) => ({ root, why: "They are from before Rewind was on in this folder, or too old." }),
    (error: unknown) => ({ root: undefined, why: messageOf(error) }),
  );
  const checkout = found.root === undefined ? undefined : checkouts.at(found.root);
  const taken = records
    .of(thread)
    .turns.filter((turn) => !turn.rewound && turn.root === found.root && reaches(turn, first))
    .toReversed();
  const changes: Change[][] = [];
  const inferred = new Set<string>();
  for (const { before, after, origins } of taken) {
    const own = before && after && checkout ? await checkout.objects.diffTrees(before, after) : [];
    const edited = new Set(origins?.edited);
    for (const { path } of own) if (!edited.has(path)) inferred.add(path);
    changes.push(own);
  }
  const isRecorded = (item: Extract<Transcript.Item, { kind: "user" }>): boolean =>
    taken.some((turn) => item.prompt === turn.turn || (reaches(turn, item) && turn.at - PROMPT_LEAD_MS <= item.at));
  const unrecorded = prompts.slice(from).filter((item) => !isRecorded(item)).length;
  const left = records.of(thread).turns.find((turn) => turn.root !== found.root && reaches(turn, first));
  const why = left ? `They ran in ${left.root}, which the thread has left.` : found.why;
  const missing = `Turns without a checkpoint, whose files stay as they are: ${unrecorded}. ${why}`;
  const { text } = first;
  return {
    entry: first.entry,
    title: Prompt.titleOf(text),
    turns: prompts.length - from,
    stamp: hash("sha1", JSON.stringify([prompts.at(-1)?.entry, taken.map(({ at }) => at)])),
    notes: [...(unrecorded > 0 ? [missing] : []), ...notesOn(taken)],
    text,
    taken,
    checkout,
    inferred,
    lastPrompts: { rewound: prompts[from - 1]?.entry, whole: prompts.at(-1)?.entry },
    changes: changes.flat(),
    flags: await flagsOf(
      taken.map((turn, at) => ({ turn, paths: changes[at]?.map(({ path }) => path) ?? [] })),
      view.items,
      (other) => readOtherThread(peer, records, other, thread),
    ),
  };
}
