// A session that another program has open, such as `pi` in a terminal. That program alone writes it.
import type { RuntimeSession, SessionListener } from "./runtime.ts";

export interface Owner {
  /** Whether it is in a turn and Tau is connected to it. */
  readonly working: boolean;
  /** Joins its session, in place of a runtime of Tau's own. */
  launch(listener: SessionListener): RuntimeSession;
}

export interface Sharing {
  /** The same object for as long as that program keeps the session. */
  owner(locator: string): Owner | undefined;
  /** The threads whose owners are in a turn. */
  working(): string[];
  /** Whether an owner has brought a turn to its end after `mark`. */
  finishedSince(locator: string, mark: number): boolean;
  /** Tells when a thread's owner comes or goes, begins or ends a turn, or stores one of Tau's prompts. */
  subscribe(changed: (thread: string) => void): () => void;
}
