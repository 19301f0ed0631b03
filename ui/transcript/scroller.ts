import { IS_WEBKIT } from "../format.ts";
import { WebKitScrolling } from "./webkit-scrolling.ts";

/** Closer to the end than this, the reader is at the end. */
const END_PX = 24;
/** The first row in view may be removed, so the position is also remembered by the ones after it. */
const ANCHOR_ROWS = 8;

/** Where a reader was: the row at the top of the view, and how far into it. */
export interface ReadingPlace {
  readonly key: string;
  readonly offset: number;
}

/**
 * Keeps a transcript's scroll position. At the end it follows new rows, and elsewhere the visible rows stay in place
 * whatever changes around them. The browser's own anchoring is off, since it fails at the very top and
 * older versions of Safari have none.
 */
export class Scroller {
  following: boolean;
  readonly #log: HTMLElement;
  readonly #webKit: WebKitScrolling | undefined;
  #anchors: { readonly row: HTMLElement; readonly top: number }[] = [];
  #lastTop = 0;

  /** `mayShift` is called when `canShift` has become true again. */
  constructor(log: HTMLElement, following: boolean, mayShift: () => void) {
    this.#log = log;
    this.following = following;
    this.#webKit = IS_WEBKIT ? new WebKitScrolling(log, mayShift) : undefined;
  }

  /** Whether rows above the view can be added or removed now without interrupting the reader's scroll. */
  get canShift(): boolean {
    return this.following || !this.#webKit?.moving;
  }

  get rows(): HTMLElement[] {
    // A selector would visit every element inside the rows too.
    const children = [...this.#log.children].flatMap((column) => Array.from(column.children));
    return children.filter((child): child is HTMLElement => child.hasAttribute("data-row"));
  }

  get place(): ReadingPlace | undefined {
    const [first] = this.#anchors;
    return first && { key: first.row.dataset.row ?? "", offset: this.#lastTop - first.top };
  }

  /** How much lies above the view, and below it. */
  get room(): { above: number; below: number } {
    const { scrollTop, scrollHeight, clientHeight } = this.#log;
    return { above: scrollTop, below: scrollHeight - clientHeight - scrollTop };
  }

  /** Call it when the log has scrolled. `showsEnd`: the last row is mounted. */
  scrolled(showsEnd: boolean): void {
    const { above, below } = this.room;
    if (this.#leftTheEnd()) this.following = false;
    else if (above > this.#lastTop && below < END_PX && showsEnd && !this.#holdsSelection()) this.following = true;
    // `settle` may have seen this step of the scroll already.
    if (this.#webKit?.moving) this.#webKit.readerScrolled();
    else this.#noteReaderScroll();
    this.#remember();
  }

  /** Call it after anything that may have moved rows. */
  settle(): void {
    // The reader's scroll may have happened without its event yet.
    this.#noteReaderScroll();
    this.#webKit?.holdHeight();
    if (this.#leftTheEnd() || this.#holdsSelection()) this.following = false;
    if (this.following) this.#log.scrollTop = this.#log.scrollHeight;
    else {
      const anchor = this.#anchors.find(({ row }) => row.isConnected);
      const shift = anchor ? anchor.row.offsetTop - anchor.top : 0;
      // Content that shrank has clamped the position already.
      if (shift !== 0 && this.room.below < 1) this.#log.scrollTop = this.#lastTop + shift;
      // Firefox scrolls on another thread, and an absolute position would discard what that has not reported yet.
      else if (shift !== 0) this.#log.scrollBy(0, shift);
    }
    this.#remember();
  }

  /** Follows again if nothing is below the view, as after a row closed. */
  resumeAtEnd(): void {
    if (this.room.below < 2 && !this.#holdsSelection()) this.following = true;
  }

  follow(): void {
    if (this.#holdsSelection()) getSelection()?.removeAllRanges();
    this.following = true;
    this.#lastTop = 0;
  }

  goTo({ key, offset }: ReadingPlace): HTMLElement | undefined {
    const row = this.rows.find((candidate) => candidate.dataset.row === key);
    if (!row) return undefined;
    this.following = false;
    this.#webKit?.holdHeight();
    this.#log.scrollTop = row.offsetTop + offset;
    this.#remember();
    return row;
  }

  dispose(): void {
    this.#webKit?.dispose();
  }

  #noteReaderScroll(): void {
    if (this.#webKit && this.#log.scrollTop !== this.#lastTop) this.#webKit.readerScrolled();
  }

  #leftTheEnd(): boolean {
    return this.#log.scrollTop < this.#lastTop - 1 && this.room.below > 2;
  }

  #holdsSelection(): boolean {
    const selection = getSelection();
    return selection !== null && !selection.isCollapsed && this.#log.contains(selection.anchorNode);
  }

  #remember(): void {
    const top = (this.#lastTop = this.#log.scrollTop);
    const { rows } = this;
    // This runs with every frame of a reply, and each measurement calls into the layout engine.
    let [first, end] = [0, rows.length];
    while (first < end) {
      const middle = (first + end) >> 1;
      const row = rows[middle] as HTMLElement;
      if (row.offsetTop + row.offsetHeight > top) end = middle;
      else first = middle + 1;
    }
    this.#anchors = rows.slice(first, first + ANCHOR_ROWS).map((row) => ({ row, top: row.offsetTop }));
  }
}
