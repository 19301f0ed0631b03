import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readOnce, Refusal, threadAt } from "tau/kit";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { folderOf } from "./folders.ts";

const KEPT_FOR_A_THREAD = 100;
export const MIME = "image/jpeg";
const PNG = "image/png";

const mimeOf = (id: string): string => (id.endsWith(".png") ? PNG : MIME);

const shot = z.object({ title: z.string(), turn: z.optional(z.string()) });
type Listed = z.infer<typeof shot> & { id: string; mime: string };

/** The pictures that agents have taken, as their turns' media. */
export class Screenshots {
  readonly #host: KitHost;
  readonly #folderOf: (thread: string) => Promise<string>;

  /** `kitFolder` is the name of the kit's folder in the state folder. */
  constructor(host: KitHost, kitFolder?: string) {
    this.#host = host;
    this.#folderOf = (thread) => folderOf(host.peer, thread, kitFolder);
  }

  /** Oldest first. */
  async list(thread: string): Promise<Listed[]> {
    const stored = await this.#host.store.readAll(`shot/${thread}/`, shot);
    return [...stored]
      .map(([id, rest]) => ({ id, mime: mimeOf(id), ...rest }))
      .toSorted((a, b) => (a.id < b.id ? -1 : 1));
  }

  async read(thread: string, id: string): Promise<{ mime: string; bytes: Uint8Array<ArrayBuffer> }> {
    if (!(await this.#host.store.read(`shot/${thread}/${id}`, shot)))
      throw new Refusal("not-found", "That thread has no such screenshot.");
    return { mime: mimeOf(id), bytes: await readFile(join(await this.#folderOf(thread), id)) };
  }

  async add(thread: string, title: string, bytes: Uint8Array, mime = MIME): Promise<void> {
    const { peer, store } = this.#host;
    const { items } = await readOnce(peer, threadAt(thread));
    const turn = items.filter((item) => item.kind === "user").findLast(({ steered }) => !steered)?.prompt;
    const folder = await this.#folderOf(thread);
    const id = `${Date.now()}-${crypto.randomUUID().slice(0, 8)}.${mime === PNG ? "png" : "jpg"}`;
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, id), bytes);
    await store.write(`shot/${thread}/${id}`, { title, turn });
    await this.#keepOnly(thread, KEPT_FOR_A_THREAD);
  }

  /** Removes the thread's screenshots, and everything else in its folder. */
  async erase(thread: string): Promise<void> {
    await this.#keepOnly(thread, 0);
    await rm(await this.#folderOf(thread), { recursive: true, force: true });
  }

  async #keepOnly(thread: string, count: number): Promise<void> {
    for (const { id } of (await this.list(thread)).toReversed().slice(count)) {
      await this.#host.store.write(`shot/${thread}/${id}`, undefined);
      await rm(join(await this.#folderOf(thread), id), { force: true });
    }
  }
}
