// Reads an SQLite file page by page, since SQLite itself stops at the first damage.
// The format is described at https://sqlite.org/fileformat2.html.
import { closeSync, existsSync, fstatSync, openSync } from "node:fs";
import { PAGE_SIZE, readAt, readWal, type Wal } from "./wal.ts";

const MAGIC = "SQLite format 3\0";
export const FILE_HEADER_SIZE = 100;

/** Never close a file of a database that this process has open in SQLite, or the system would release its locks. */
export class PageFile {
  readonly count: number;
  readonly wal: Wal;
  readonly #file: number | undefined;
  readonly #log: number | undefined;

  constructor(path: string) {
    this.wal = readWal(`${path}-wal`);
    [this.#file, this.#log] = [path, `${path}-wal`].map((name) => (existsSync(name) ? openSync(name, "r") : undefined));
    const size = this.#file === undefined ? 0 : fstatSync(this.#file).size;
    this.count = this.wal.pages.keys().reduce((a, b) => Math.max(a, b), Math.ceil(size / PAGE_SIZE));
  }

  has(number: number): boolean {
    return number >= 1 && number <= this.count;
  }

  /** A page that is not there is all zeros. */
  read(number: number): Buffer {
    const logged = this.wal.pages.get(number);
    if (logged !== undefined) return readAt(this.#log, logged, PAGE_SIZE);
    return readAt(this.has(number) ? this.#file : undefined, (number - 1) * PAGE_SIZE, PAGE_SIZE);
  }

  /** The format version, unless the header is damaged. */
  get version(): number | undefined {
    return this.#header()?.readInt32BE(60);
  }

  /** The pages that are not in use and may hold deleted rows. `undefined` if their list is damaged. */
  freePages(): Set<number> | undefined {
    const header = this.#header();
    if (!header || this.wal.isDamaged) return undefined;
    const free = new Set<number>();
    for (let trunk = header.readUInt32BE(32); trunk !== 0;) {
      const page = this.read(trunk);
      const leaves = page.readUInt32BE(4);
      if (!this.has(trunk) || free.has(trunk) || 8 + leaves * 4 > PAGE_SIZE) return undefined;
      free.add(trunk);
      for (let leaf = 0; leaf < leaves; leaf++) free.add(page.readUInt32BE(8 + leaf * 4));
      trunk = page.readUInt32BE(0);
    }
    const isSound = free.size === header.readUInt32BE(36) && free.values().every((page) => this.has(page));
    return isSound ? free : undefined;
  }

  close(): void {
    for (const file of [this.#file, this.#log]) if (file !== undefined) closeSync(file);
  }

  #header(): Buffer | undefined {
    const page = this.read(1);
    const isUtf8 = page.readUInt32BE(56) === 1;
    const unusedIsZero = page.subarray(64, 92).every((byte) => byte === 0);
    return page.toString("latin1", 0, MAGIC.length) === MAGIC && isUtf8 && unusedIsZero ? page : undefined;
  }
}
