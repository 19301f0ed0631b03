// All that the kit does to a child. The peer says on which host that is.
import { Refusal, type Transcript } from "tau/kit";
import { readOnce, threadAt, threads } from "tau/kit";
import type { AccessLevel } from "../access/protocol.ts";
import type { Peer, ThreadView } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import type { OwnFolder } from "../workspace/protocol.ts";
import type { priority, Spent } from "./protocol.ts";

export type Answer = Awaited<ReturnType<Call["ask"]>>;

export interface Launch {
  readonly cwd: string;
  readonly addedFolders?: readonly string[];
  readonly parent?: string;
  readonly title: string;
  readonly text: string;
  readonly runtime: string;
  readonly model?: string;
  readonly thinking?: string;
  readonly access: AccessLevel;
  readonly priority: (typeof priority.options)[number];
  readonly ownFolder?: OwnFolder;
}

/** A child's current state, without its transcript. */
export type ChildSnapshot = Pick<ThreadView, "info" | "queue" | "questions">;

export interface Result {
  readonly answer: string;
  readonly spent?: Spent;
  /** For a remote child: the local branch that has its changes, or why they could not be fetched. */
  readonly branch?: string;
  readonly unfetched?: string;
}

export interface Watcher {
  seen(snapshot: ChildSnapshot): void;
  gone(why: string): void;
  /** Why it cannot be seen for now, or nothing once it can. */
  away(why: string | undefined): void;
}

/** A repeat of `start` or `message` with the same `prompt` id adds nothing. */
export interface Place {
  /** Returns the folder that the child works in. */
  start(child: string, prompt: string, launch: Launch): Promise<string>;
  message(child: string, prompt: string, text: string): Promise<void>;
  /** Returns the function that ends the watch. */
  watch(child: string, watcher: Watcher): () => void;
  /** Returns what the child has said since `prompt`, or nothing if it never got that prompt or is gone. */
  result(child: string, prompt?: string): Promise<Result | undefined>;
  answer(child: string, question: string, answer: Answer): Promise<void>;
  /** Rejects if the child cannot take the level that `lower` gives for its own. */
  limitAccess(child: string, lower: (access: AccessLevel) => AccessLevel): Promise<void>;
  resume(child: string): Promise<void>;
  stop(child: string): Promise<void>;
  /** The child is to be stopped, so nothing waits any longer for a remote host that does not answer. */
  hurry?(): void;
  trash(child: string): Promise<void>;
}

export function isBusy({ info, queue }: ChildSnapshot): boolean {
  return info.phase !== undefined || queue.some(({ state }) => state !== "held");
}

export const unlessGone = Refusal.ignore("not-found");
/** Also ignores an unreachable remote host, which the agent's row shows. */
export const unlessGoneOrAway = Refusal.ignore("not-found", "disconnected");

/** Returns the last reply before each further prompt, and the final reply. */
function answersIn(items: readonly Transcript.Item[]): string {
  const said = items.filter(
    ({ kind, text, forgotten }) => (kind === "user" || kind === "assistant") && !forgotten && text.trim(),
  );
  return said
    .filter(({ kind }, at) => kind === "assistant" && said[at + 1]?.kind !== "assistant")
    .map(({ text }) => text.trim())
    .join("\n\n");
}

export function placeAt(peer: Peer): Place {
  return {
    async start(id, prompt, launch) {
      // Its parent has been asked about the project's trust, if anyone was there.
      await peer.ask(threads, "start", { ...launch, id, unattended: true }, prompt);
      const [row] = await peer.ask(threads, "rows", { ids: [id] });
      return row?.cwd ?? launch.cwd;
    },
    async message(child, prompt, text) {
      const { queue } = await readOnce(peer, threadAt(child));
      if (queue.some(({ state }) => state === "held")) await peer.ask(threadAt(child), "resume", {});
      await peer.ask(threadAt(child), "prompt", { text, steer: true, unattended: true }, prompt);
    },
    watch(child, watcher) {
      const watch = peer.watch(threadAt(child));
      const stop = watch.subscribe((event) => {
        const { current } = watch;
        if (current.status === "refused" && current.refusal.code === "not-found")
          watcher.gone("Its thread was deleted.");
        else if (current.status === "ready" && (!event || /^(info|queue|questions)-/.test(event.type)))
          watcher.seen(current.state);
      });
      return () => [stop, () => watch.close()].forEach((end) => end());
    },
    async result(child, prompt) {
      const read = async (): Promise<Result> => {
        const { items, queue } = await readOnce(peer, threadAt(child));
        const at = items.findIndex((item) => item.kind === "user" && item.prompt === prompt);
        const isQueued = queue.some(({ id }) => id === prompt);
        // It has left the newest page, or was never there, which is refused.
        if (prompt !== undefined && at < 0 && !isQueued) await peer.ask(threadAt(child), "await-prompt", { prompt });
        const from = at >= 0 && prompt !== undefined ? at : items.findLastIndex(({ kind }) => kind === "user");
        const spent = await peer.ask(threadAt(child), "usage", {});
        return { answer: isQueued ? "" : answersIn(items.slice(from + 1)), spent };
      };
      return read().catch(unlessGone);
    },
    answer: (child, question, answer) => peer.ask(threadAt(child), "answer", { question, answer }),
    async limitAccess(child, lower) {
      const { access } = (await readOnce(peer, threadAt(child))).info;
      if (lower(access) !== access) await peer.ask(threadAt(child), "set-access", { access: lower(access) });
    },
    resume: (child) => peer.ask(threadAt(child), "resume", {}),
    stop: (child) => peer.ask(threadAt(child), "stop", {}),
    trash: (child) => peer.ask(threadAt(child), "trash", {}),
  };
}
