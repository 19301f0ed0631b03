// Linux can keep a path from being created only by mounting something there. So each protected path that does not exist
// gets an empty folder, which Git ignores, for as long as a sandbox needs it.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { OPEN_WORK } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";

/** While anything is stored under this key, the kit starts with the host, and so cleans up at once. */
const KEY = OPEN_WORK;

const placeholder = z.object({
  path: z.string(),
  /** An empty file takes its place, for a program that would fail on a folder. */
  isFile: z.optional(z.boolean()),
  /** The exclude file of its repository, and the pattern that hides it from Git. */
  exclude: z.optional(z.object({ file: z.string(), pattern: z.string() })),
});
export type Placeholder = z.infer<typeof placeholder>;

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

function editExclude({ exclude }: Placeholder, edit: (text: string, lines: string) => string): void {
  if (!exclude) return;
  const before = existsSync(exclude.file) ? readFileSync(exclude.file, "latin1") : "";
  const lines = `\n# Tau removes the next line when its sandbox ends.\n${exclude.pattern}\n`;
  const after = edit(before, Buffer.from(lines).toString("latin1"));
  if (after === before) return;
  mkdirSync(dirname(exclude.file), { recursive: true });
  writeFileSync(exclude.file, after, "latin1");
}

function make(one: Placeholder): void {
  if (!one.isFile) return mkdirSync(one.path);
  writeFileSync(one.path, "", { flag: "wx" });
}

/** The user may have put something there meanwhile, and that stays. */
function remove(one: Placeholder): void {
  const stats = statsOf(one.path);
  try {
    if (one.isFile && stats?.isFile() && stats.size === 0) rmSync(one.path);
    if (!one.isFile && stats?.isDirectory()) rmdirSync(one.path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOTEMPTY") throw error;
  }
  editExclude(one, (text, lines) => text.replace(lines, ""));
}

/** The placeholders of all sandboxes. Their list is stored before they are made, so that a crash leaves none for good. */
export class Placeholders {
  readonly #host: Pick<KitHost, "store" | "logged">;
  readonly #held = new Map<string, { one: Placeholder; users: number; isExcluded?: boolean }>();

  constructor(host: Pick<KitHost, "store" | "logged">) {
    this.#host = host;
  }

  /** Removes those that an earlier host left behind. */
  async recover(): Promise<void> {
    const left = await this.#host.store.read(KEY, z.array(placeholder));
    for (const one of left ?? []) this.#remove(one);
    if (left) await this.#save();
  }

  /** Makes those that are missing. Call the result once they are not needed any more. */
  async hold(wanted: readonly Placeholder[]): Promise<() => void> {
    const needed = wanted.filter(({ path }) => this.#held.has(path) || !statsOf(path));
    const entries = needed.map((one) => {
      const entry = this.#held.get(one.path) ?? { one, users: 0 };
      this.#held.set(one.path, entry);
      entry.users++;
      return entry;
    });
    const release = (): void => {
      for (const { one } of entries.splice(0).filter((entry) => --entry.users === 0)) {
        this.#held.delete(one.path);
        this.#remove(one);
      }
      // While the host stops, the store may be closed already. The next host then finds these paths gone.
      void Promise.allSettled([this.#save()]);
    };
    try {
      if (entries.length > 0) await this.#save();
      for (const entry of entries) {
        if (!entry.isExcluded) editExclude(entry.one, (text, lines) => text + lines);
        entry.isExcluded = true;
        if (!statsOf(entry.one.path)) make(entry.one);
      }
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** For the host's exit, which waits for nothing. */
  removeAll(): void {
    for (const { one } of this.#held.values()) this.#remove(one);
  }

  #save(): Promise<void> {
    const all = [...this.#held.values()].map(({ one }) => one);
    return this.#host.store.write(KEY, all.length > 0 ? all : undefined);
  }

  #remove(one: Placeholder): void {
    try {
      remove(one);
    } catch (error) {
      this.#host.logged(`The sandbox's placeholder ${one.path} could not be removed`)(error);
    }
  }
}
