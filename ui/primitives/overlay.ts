import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { Store } from "../../machines/client/store.ts";

/** Holds the dialog or picker that is open. */
export class Overlay extends Store<ReactNode> {
  /** Closes it at once, so that the focus is back before whatever comes next. */
  readonly close = (): void => flushSync(() => this.set(undefined));
}
