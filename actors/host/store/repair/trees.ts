// Walks the B-trees of an SQLite file, past any damage.
import { type Cell, readCell, type TreeKind, type Value } from "./cells.ts";
import { FILE_HEADER_SIZE, type PageFile } from "./page-file.ts";
import { PAGE_SIZE } from "./wal.ts";

const PAGE_TYPES = { table: { interior: 5, leaf: 13 }, index: { interior: 2, leaf: 10 } };
/** Deeper than SQLite lets a tree grow. */
const MAX_DEPTH = 20;

export interface FoundRow extends Pick<Cell, "rowid" | "values"> {
  /** False if the row may have been changed or deleted since these bytes were written. */
  readonly isCurrent: boolean;
}

export interface Tree {
  readonly kind: TreeKind;
  fits(values: readonly Value[]): boolean;
  found(row: FoundRow): void;
}

/** Each page belongs to one tree, so one reader serves a whole file, and knows which pages no tree has led to. */
export class TreeReader {
  readonly #file: PageFile;
  readonly #reached = new Set<number>();

  constructor(file: PageFile) {
    this.#file = file;
  }

  /** Reports the rows under a page. Returns whether they are all of its rows, and all current. */
  walk(number: number, tree: Tree, isCurrent = true, depth = 0): boolean {
    if (!this.#file.has(number) || this.#reached.has(number) || depth > MAX_DEPTH) return false;
    const page = this.#file.read(number);
    const isSure = isCurrent && !this.#file.wal.isOutdated(number);
    const header = number === 1 ? FILE_HEADER_SIZE : 0;
    const isInterior = page[header] === PAGE_TYPES[tree.kind].interior;
    const offsets =
      isInterior || page[header] === PAGE_TYPES[tree.kind].leaf ? cellOffsets(page, header, isInterior) : undefined;
    const cells = (isInterior && tree.kind === "table" ? [] : (offsets ?? [])).map((at) =>
      this.#cell(page, isInterior ? at + 4 : at, tree),
    );
    const isIntact = offsets !== undefined && cells.every(Boolean);
    for (const cell of cells) if (cell && (isIntact || !hasZeroedText(cell))) this.#report(cell, tree, isSure);
    // A damaged pointer may have led to a page of another tree, which must still be able to claim it.
    if (isIntact || cells.some(Boolean)) this.#reached.add(number);
    if (!isIntact) this.#search(page, tree);
    if (!isInterior || !offsets) return isIntact && isSure;

    const children = [...offsets, header + 8].map((at) => (at > 0 && at <= PAGE_SIZE - 4 ? page.readUInt32BE(at) : 0));
    const complete = children.map((child) => this.walk(child, tree, isSure, depth + 1));
    return isIntact && complete.every(Boolean);
  }

  /** Gives each page that no walk has reached, such as one below a damaged page, to the one tree whose rows it holds. */
  adoptOrphans(trees: readonly Tree[]): void {
    const free = this.#file.freePages();
    for (let number = 2; number <= this.#file.count; number++) {
      if (this.#reached.has(number) || free?.has(number)) continue;
      const page = this.#file.read(number);
      const owners = trees.filter((tree) => {
        const isInterior = tree.kind === "index" && page[0] === PAGE_TYPES.index.interior;
        if (!isInterior && page[0] !== PAGE_TYPES[tree.kind].leaf) return false;
        return cellOffsets(page, 0, isInterior)?.some((at) => this.#cell(page, isInterior ? at + 4 : at, tree));
      });
      if (owners.length === 1 && owners[0]) this.walk(number, owners[0], free !== undefined);
    }
  }

  #cell(page: Buffer, at: number, tree: Tree): Cell | undefined {
    const cell = at >= 8 ? readCell(this.#file, page, at, tree.kind) : undefined;
    return cell && tree.fits(cell.values) ? cell : undefined;
  }

  #report({ rowid, values, overflow }: Cell, tree: Tree, isCurrent: boolean): void {
    tree.found({ rowid, values, isCurrent: isCurrent && !overflow.some((page) => this.#file.wal.isOutdated(page)) });
  }

  /** Tries every byte of a page whose list of cells is damaged. That can also turn up an old copy of a row. */
  #search(page: Buffer, tree: Tree): void {
    for (let at = 8; at < PAGE_SIZE; at++) {
      const cell = this.#cell(page, at, tree);
      if (!cell || hasZeroedText(cell)) continue;
      this.#report(cell, tree, false);
      at = cell.end - 1;
    }
  }
}

function hasZeroedText({ values }: Cell): boolean {
  return values.some((value) => typeof value === "string" && value.includes("\0"));
}

/** An offset that cannot be right is returned as -4, where no cell is. */
function cellOffsets(page: Buffer, header: number, isInterior: boolean): number[] | undefined {
  const list = header + (isInterior ? 12 : 8);
  const count = page.readUInt16BE(header + 3);
  const content = page.readUInt16BE(header + 5);
  if (content > PAGE_SIZE || content < list + count * 2 || (count === 0 && content < PAGE_SIZE)) return undefined;
  return Array.from({ length: count }, (_, cell) => page.readUInt16BE(list + cell * 2)).map((at) =>
    at >= content ? at : -4,
  );
}
