// The conversations that Codex keeps. Its server lists them and gives their turns, and their files have what it leaves out.
import { existsSync, globSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { unknownEvent } from "tau/kit/agent";
import { type Driver, type PastEvent, readJsonLines } from "../acp/host-api.ts";
import { eventsOf } from "./items.ts";
import { ownWords, Rollout } from "./rollout.ts";
import type { Item, Thread, Turn } from "./wire.ts";

type Conversation = Awaited<ReturnType<NonNullable<Driver["conversations"]>>>[number];
type Event = PastEvent["event"];
/** Asks the server for every page of a list. */
type List = <Entry>(method: string, params: object) => Promise<Entry[]>;

/** Codex compresses files that have not been used for a while, and still names them by their old path. */
function fileOf({ path }: Thread): string | undefined {
  return path ? [path, `${path}.zst`].find((candidate) => existsSync(candidate)) : undefined;
}

function describe(thread: Thread): Conversation {
  const { id, name, preview, cwd } = thread;
  const file = fileOf(thread);
  // The server's time is in whole seconds, so two changes can share one.
  const updatedAt = Math.round(file ? statSync(file).mtimeMs : thread.updatedAt * 1000);
  return { id, cwd, updatedAt, title: (name ?? ownWords(preview)).slice(0, 500).toWellFormed() };
}

function eventsOfItem(item: Item, rollout: Rollout | undefined): Event[] {
  if (item.type === "userMessage") {
    const text = item.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    const others = item.content.filter(({ type }) => !/^(text|image|localImage|skill|mention)$/.test(type));
    return [
      { type: "prompted", text: ownWords(text), images: rollout?.images.get(item.id) },
      ...others.map((value) => unknownEvent(`input/${value.type}`, value)),
    ];
  }
  const { type, review, source }: { type: string; review?: string; source?: string } = item;
  if (type === "enteredReviewMode") return [{ type: "prompted", text: `/review ${review}` }];
  // The reply that follows it says the same.
  if (type === "exitedReviewMode") return [];
  const events = eventsOf(item, true);
  if (source === "userShell") return events.map((event) => ({ ...event, byUser: true }));
  return events.length > 0 ? events : [unknownEvent(type, item)];
}

function pastOfTurns(turns: readonly Turn[], rollout: Rollout | undefined): PastEvent[] {
  // A review's request to its sub-agent is listed as a turn too.
  const reviews = new Set(
    turns.filter(({ items }) => items.some(({ type }) => type.endsWith("ReviewMode"))).map(({ id }) => id),
  );
  const own = turns.filter(({ id, rootTurnId }) => rootTurnId === id || !reviews.has(rootTurnId ?? ""));
  const listed = new Set(turns.flatMap(({ items }) => items.map(({ id }) => id)));
  let at = 0;
  return own.flatMap(({ items, startedAt, status, error }): PastEvent[] => {
    at = startedAt ? startedAt * 1000 : at;
    const past = items.flatMap((item: Item & { startedAtMs?: number | null }) => {
      at = item.startedAtMs ?? at;
      const events = eventsOfItem(item, rollout).map((event) => ({ at, event }));
      return [...events, ...(rollout?.callsAfter(item.id, listed) ?? [])];
    });
    if (error) past.push({ at, event: { type: "notice", level: "error", text: error.message } });
    else if (status === "interrupted") past.push({ at, event: { type: "notice", level: "info", text: "Stopped." } });
    return past;
  });
}

/** The first versions wrote no folder into their files, and today's Codex neither lists nor resumes them. */
function tooOld(home: string, listed: ReadonlyMap<string, Thread>): Conversation[] {
  return globSync("sessions/**/rollout-*.{json,jsonl}", { cwd: home }).flatMap((name) => {
    const [, id = name] = /([\da-f-]{36})\.jsonl?$/.exec(name) ?? [];
    if (listed.has(id)) return [];
    const [first] = readJsonLines(join(home, name));
    if (first && "payload" in first) return [];
    return [
      {
        id,
        cwd: "",
        title: basename(name),
        updatedAt: 0,
        skip: "Codex itself cannot read its file, which is too old or damaged.",
      },
    ];
  });
}

export class History {
  readonly #list: List;
  readonly #threads = new Map<string, Thread>();

  constructor(list: List) {
    this.#list = list;
  }

  /** `home` is Codex's own folder. */
  async conversations(home: string | undefined): Promise<Conversation[]> {
    const sourceKinds = ["cli", "vscode", "exec", "appServer", "unknown"];
    const params = { limit: 100, sortKey: "updated_at", modelProviders: [], sourceKinds };
    const current = await this.#list<Thread>("thread/list", params);
    const archived = await this.#list<Thread>("thread/list", { ...params, archived: true });
    return [...this.add([...current, ...archived]), ...(home ? tooOld(home, this.#threads) : [])];
  }

  /** Describes threads, which can then be recalled. */
  add(threads: readonly Thread[]): Conversation[] {
    for (const thread of threads) this.#threads.set(thread.id, thread);
    return threads.map(describe);
  }

  async recall(threadId: string): Promise<PastEvent[]> {
    const thread = this.#threads.get(threadId);
    const file = thread && fileOf(thread);
    const rollout = file === undefined ? undefined : new Rollout(file);
    // Of a file in the older format, the server gives no commands.
    if (rollout && !rollout.hasItems) return rollout.past;
    const turns = await this.#list<Turn>("thread/turns/list", { threadId, sortDirection: "asc", itemsView: "full" });
    return pastOfTurns(turns, rollout);
  }
}
