import { StoredRecords, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import { type Encoding, ENCODINGS } from "./encodings.ts";
import { plain } from "./line-endings.ts";
import type { Disk, Edit } from "./machine.ts";

export interface FileName {
  readonly cwd: string;
  readonly path: string;
}

export const keyOf = ({ cwd, path }: FileName): string => JSON.stringify([cwd, path]);
const storedKey = z.tuple([z.string(), z.string()]);

/** `base` is a version of the file. `thread` is where the text was last edited. */
const unsavedText = z.object({ text: z.string(), base: z.nullable(z.string()), thread: z.optional(z.string()) });
const baseText = z.object({ version: z.string(), exact: z.string(), encoding: z.enum(ENCODINGS) });

/** What this device keeps of the files that are being edited. */
export class StoredEdits {
  readonly unsaved: StoredRecords<z.infer<typeof unsavedText>>;
  /** The encodings that the user has picked for open files. */
  readonly encodings: StoredRecords<Encoding>;
  /** Apart from the text, since it does not change with each key. Unsaved text may have none. */
  readonly #bases: StoredRecords<z.infer<typeof baseText>>;

  constructor(storage: Workbench["storage"]) {
    this.unsaved = new StoredRecords(storage, "tau.files.unsaved.", unsavedText);
    this.encodings = new StoredRecords(storage, "tau.files.encoding.", z.enum(ENCODINGS));
    this.#bases = new StoredRecords(storage, "tau.files.base.", baseText);
  }

  /** The files that have unsaved text. */
  list(): (FileName & { thread?: string })[] {
    return [...this.unsaved.current].map(([key, { thread }]) => {
      const [cwd, path] = storedKey.parse(JSON.parse(key));
      return { cwd, path, thread };
    });
  }

  editOf(file: FileName): Edit | undefined {
    const unsaved = this.unsaved.current.get(keyOf(file));
    if (!unsaved) return undefined;
    const kept = this.#bases.current.get(keyOf(file));
    const base: Disk =
      kept?.version === unsaved.base ? { ...kept, text: plain(kept.exact) } : { version: unsaved.base };
    return { text: unsaved.text, base };
  }

  /** The text goes first, since it matters more if the storage is nearly full. */
  keep(file: FileName, { text, base }: Edit, thread: string | undefined): void {
    const key = keyOf(file);
    this.unsaved.put(key, { text, base: base.version, thread });
    const { version, exact = base.text, encoding } = base;
    if (version !== null && exact !== undefined && encoding && this.#bases.current.get(key)?.version !== version)
      this.#bases.put(key, { version, exact, encoding });
  }

  forget(file: FileName): void {
    this.unsaved.put(keyOf(file), undefined);
    this.#bases.put(keyOf(file), undefined);
  }

  encodingOf(file: FileName): Encoding | undefined {
    return this.encodings.current.get(keyOf(file));
  }

  pickEncoding(file: FileName, encoding: Encoding | undefined): void {
    if (encoding !== this.encodingOf(file)) this.encodings.put(keyOf(file), encoding);
  }
}
