/** A scroll has ended when it has not moved for this long. */
const REST_MS = 100;

/** Works around two things that only WebKit does to a scrolled element. */
export class WebKitScrolling {
  /**
   * The reader's scroll is under way. Setting `scrollTop` would end its momentum or its animation, so rows above the
   * view must not be mounted or unmounted yet.
   */
  moving = false;
  readonly #log: HTMLElement;
  readonly #rested: () => void;
  readonly #strut = document.createElement("div");
  #timer: ReturnType<typeof setTimeout> | undefined;
  #frame = 0;

  constructor(log: HTMLElement, rested: () => void) {
    this.#log = log;
    this.#rested = rested;
    this.#strut.className = "log-strut";
    log.append(this.#strut);
  }

  /**
   * Inside a query container, WebKit lays out once after old nodes are removed and before their replacements are added,
   * and clamps the scroll position to that shorter content. The strut holds the last real height through that layout.
   */
  holdHeight(): void {
    const height = this.#log.firstElementChild?.getBoundingClientRect().height ?? 0;
    this.#strut.style.height = `${Math.floor(height)}px`;
  }

  readerScrolled(): void {
    this.#stopWaiting();
    this.moving = true;
    // After a long task the timer comes before the scroll's next event, but the frame comes after it.
    this.#timer = setTimeout(() => {
      this.#frame = requestAnimationFrame(() => {
        this.moving = false;
        this.#rested();
      });
    }, REST_MS);
  }

  dispose(): void {
    this.#stopWaiting();
    this.#strut.remove();
  }

  #stopWaiting(): void {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#frame);
  }
}
