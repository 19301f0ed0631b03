import { rm } from "node:fs/promises";
import pLimit from "p-limit";
import { scrubLog } from "../../system/log.ts";
import type { IndexClient } from "../index-client.ts";
import type { KitDeletions } from "../platform/kit-deletions.ts";
import type { StoreKeeper } from "../store/keeper.ts";
import type { ThreadRecord } from "../store/thread-table.ts";
import { Transcript } from "../store/transcripts.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import type { DeletedThread, ThreadEraser } from "../trash.ts";
import { removeThreadFiles } from "./thread-files.ts";

export interface EraserOptions {
  readonly world: HostDependencies;
  readonly kits: KitDeletions;
  readonly index: IndexClient;
  readonly keeper: StoreKeeper;
  readonly log: string;
}

/** Removes a thread's text from everything that Tau wrote or caused. The purge job calls it, and repeats it after a crash. */
export class Eraser implements ThreadEraser {
  readonly #options: EraserOptions;
  readonly #passes = pLimit(1);
  /** The threads that wait for the next pass. A pass rewrites whole files, so they share it. */
  #next: { threads: DeletedThread[]; done: Promise<void> } | undefined;

  constructor(options: EraserOptions) {
    this.#options = options;
  }

  retainedData({ id, runtime, cwd }: ThreadRecord): string[] {
    const { world, kits } = this.#options;
    const conversations = new Transcript(world.database, id).conversations;
    const { label } = world.runtimes.get(runtime);
    const named = `${conversations.length === 1 ? "conversation" : "conversations"} ${conversations.join(", ")}`;
    const off = kits.switchedOff(cwd);
    return [
      conversations.length > 0 &&
        `${label} keeps this thread in its own history, as ${named}. Tau does not delete it there, and will not import it again.`,
      off.length > 0 &&
        `These extensions are turned off, and will erase their data about it when they are turned on: ${off.join(", ")}.`,
    ].filter((sentence) => sentence !== false);
  }

  async removeFiles({ id, runtime, journal }: DeletedThread, session: string): Promise<void> {
    const { database, attachments } = this.#options.world;
    await removeThreadFiles(database, attachments, { id, session });
    // A move into or out of the trash may have been cut short.
    for (const path of runtime === "pi" ? [session, journal] : []) await rm(`${path}.part`, { force: true });
  }

  removeTraces(thread: DeletedThread): Promise<void> {
    const pass = this.#nextPass();
    pass.threads.push(thread);
    return pass.done;
  }

  async catchUp(): Promise<void> {
    if (this.#options.kits.hasUndelivered) await this.#nextPass().done;
  }

  #nextPass(): { threads: DeletedThread[]; done: Promise<void> } {
    const threads: DeletedThread[] = [];
    const run = (): Promise<void> => {
      this.#next = undefined;
      return this.#erase(threads);
    };
    return (this.#next ??= { threads, done: this.#passes(run) });
  }

  async #erase(threads: readonly DeletedThread[]): Promise<void> {
    const { kits, index, keeper, log } = this.#options;
    // Kits come first, since what they remove leaves traces in the store.
    const heard = await kits.tell(threads);
    const ids = [...new Set([...threads.map(({ id }) => id), ...heard.map(({ thread }) => thread)])];
    if (ids.length === 0) return;
    if (threads.length > 0) await index.erase(ids);
    await keeper.scrub(ids);
    scrubLog(log, ids, Math.max(0, ...threads.map(({ trashedAt }) => trashedAt ?? 0)));
    kits.confirm(heard);
  }
}
