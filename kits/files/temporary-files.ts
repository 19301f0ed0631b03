import { hash, randomUUID } from "node:crypto";
import { readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { OPEN_WORK } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";

const pendingSave = z.object({
  path: z.string(),
  temporary: z.string(),
  /** For a file that is written in place: the hashes of its bytes before and after. */
  inPlace: z.optional(z.object({ before: z.string(), after: z.string() })),
});
type PendingSave = z.infer<typeof pendingSave>;

/** Where the saved text goes if the file itself is left partly written. */
export const rescuePathOf = ({ path, temporary }: PendingSave): string => `${path}.unsaved-${temporary.slice(-6)}`;

const isMissing = (error: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
const hashOf = async (path: string): Promise<string> => hash("sha256", await readFile(path));

async function isOnlyWholeCopy({ path, temporary, inPlace }: PendingSave): Promise<boolean> {
  if (!inPlace) return false;
  try {
    return (await hashOf(temporary)) === inPlace.after && !Object.values(inPlace).includes(await hashOf(path));
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

/**
 * The temporary files of saves. Each is listed in the store before it is made, under the key that starts this kit with
 * the host. So the next host removes what a killed one left in a project.
 */
export class TemporaryFiles {
  readonly #store: KitHost["store"];
  readonly #logged: KitHost["logged"];
  readonly #pending = new Set<PendingSave>();

  private constructor(store: KitHost["store"], logged: KitHost["logged"]) {
    this.#logged = logged;
    this.#store = store;
  }

  static async open(store: KitHost["store"], logged: KitHost["logged"]): Promise<TemporaryFiles> {
    const files = new TemporaryFiles(store, logged);
    const left = (await store.read(OPEN_WORK, z.array(pendingSave))) ?? [];
    for (const save of left) files.#pending.add(save);
    for (const save of left) await files.#cleanUp(save, true);
    return files;
  }

  /** Gives `write` the path of a temporary file beside `path`, and removes that file afterwards. */
  async use<Result>(
    target: Omit<PendingSave, "temporary">,
    write: (save: PendingSave) => Promise<Result>,
  ): Promise<Result> {
    const save = { ...target, temporary: join(dirname(target.path), `.tau-${randomUUID()}`) };
    this.#pending.add(save);
    let mayBeTorn = false;
    try {
      await this.#record();
      return await write(save);
    } catch (error) {
      mayBeTorn = true;
      throw error;
    } finally {
      await this.#cleanUp(save, mayBeTorn);
    }
  }

  /** A file that cannot be removed stays listed, for the next start. */
  async #cleanUp(save: PendingSave, mayBeTorn: boolean): Promise<void> {
    try {
      if (mayBeTorn && (await isOnlyWholeCopy(save))) await rename(save.temporary, rescuePathOf(save));
      else
        await rm(save.temporary).catch((error: unknown) => {
          if (!isMissing(error)) throw error;
        });
      this.#pending.delete(save);
      await this.#record();
    } catch (error) {
      this.#logged(`The temporary file ${save.temporary} could not be cleaned up`)(error);
    }
  }

  #record(): Promise<void> {
    return this.#store.write(OPEN_WORK, this.#pending.size > 0 ? [...this.#pending] : undefined);
  }
}
