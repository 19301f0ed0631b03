import { Feed } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { type Summary, summary } from "./protocol.ts";

const KEY = "summaries";
const MAX_THREADS = 1000;
const stored = z.array(z.tuple([z.string(), summary]));

/** Each thread's request as it was last seen, so that the rail asks no forge. */
export class Summaries {
  readonly feed = new Feed<Record<string, Summary>, Record<string, Summary>>(() => Object.fromEntries(this.#entries));
  readonly #store: KitHost["store"];
  readonly #logged: KitHost["logged"];
  #entries: z.infer<typeof stored>;

  private constructor({ store, logged }: KitHost, entries: z.infer<typeof stored>) {
    this.#store = store;
    this.#logged = logged;
    this.#entries = entries;
  }

  static async read(host: KitHost): Promise<Summaries> {
    return new Summaries(host, (await host.store.read(KEY, stored)) ?? []);
  }

  async forget(thread: string): Promise<void> {
    const entries = this.#entries.filter(([id]) => id !== thread);
    if (entries.length === this.#entries.length) return;
    await this.#store.write(KEY, entries);
    this.#entries = entries;
    this.feed.publish(this.feed.snapshot());
  }

  /** Other threads with the same request follow. Returns whether this is news. */
  note(thread: string | undefined, request: Summary | undefined): boolean {
    const seen = request && summary.parse(request);
    const next = new Map(this.#entries.map(([id, before]) => [id, before.url === seen?.url ? seen : before]));
    if (thread !== undefined && seen) next.set(thread, seen);
    else if (thread !== undefined) next.delete(thread);
    const entries = [...next].slice(-MAX_THREADS);
    if (JSON.stringify(entries) === JSON.stringify(this.#entries)) return false;
    this.#entries = entries;
    this.feed.publish(this.feed.snapshot());
    // This is only a cache, so a full disk fails no request.
    this.#store.write(KEY, entries).catch(this.#logged("The threads' pull requests could not be stored"));
    return true;
  }
}
