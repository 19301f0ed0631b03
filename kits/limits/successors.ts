// The threads on other runtimes that have taken a thread's work over.
import { readOnce, settledOf, threadAt, threads } from "tau/kit";
import * as z from "zod/mini";
import type { ThreadInfo } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { costOf } from "../triggers/host-api.ts";

/** `knowsUpTo` is the last prompt of the first thread whose work it has finished. */
const successor = z.object({ id: z.string(), knowsUpTo: z.optional(z.string()) });
type Successor = z.infer<typeof successor>;

export class Successors {
  readonly #host: KitHost;
  readonly #key: string;

  constructor(host: KitHost, thread: string) {
    this.#host = host;
    this.#key = `successors/${thread}`;
  }

  async get(id: string): Promise<Successor | undefined> {
    return (await this.#all()).find((one) => one.id === id);
  }

  async save(saved: Successor): Promise<void> {
    await this.#host.store.write(this.#key, [saved, ...(await this.#all()).filter(({ id }) => id !== saved.id)]);
  }

  forget(): Promise<void> {
    return this.#host.store.write(this.#key, undefined);
  }

  /** One that has nothing to do, and still has these settings. */
  async findIdle(wanted: Pick<ThreadInfo, "runtime" | "access" | "cwd" | "addedFolders">): Promise<string | undefined> {
    const keyOf = ({ runtime, access, cwd, addedFolders = [] }: typeof wanted): string =>
      JSON.stringify([runtime, access, cwd, addedFolders]);
    for (const id of await this.#existing()) {
      const { info } = await readOnce(this.#host.peer, threadAt(id));
      if (keyOf(info) === keyOf(wanted) && info.queued === 0 && !info.lost && settledOf(info)) return id;
    }
    return undefined;
  }

  async cost(): Promise<number> {
    const costs = await Promise.all((await this.#existing()).map((id) => costOf(this.#host.peer, id)));
    return costs.reduce((sum, cost) => sum + cost, 0);
  }

  async #all(): Promise<Successor[]> {
    return (await this.#host.store.read(this.#key, z.array(successor))) ?? [];
  }

  async #existing(): Promise<string[]> {
    const ids = (await this.#all()).map(({ id }) => id);
    return ids.length === 0 ? [] : (await this.#host.peer.ask(threads, "rows", { ids })).map(({ id }) => id);
  }
}
