import { mkdirSync } from "node:fs";
import { basename } from "node:path";
import type { Finding } from "../../../machines/protocol/host.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { Journal } from "../../host/runtime.ts";
import type { Sharing } from "../../host/sharing.ts";
import type { Log } from "../../system/log.ts";
import { watchFolder } from "../../system/watchers.ts";
import { branchBackward } from "../journal/entries.ts";
import { type Claim, claimsFolder, isFor, liveClaims, refuseIfClaimed } from "./claims.ts";
import { Terminal } from "./terminal.ts";

const keyOf = ({ pid, birth, journal }: Claim): string => JSON.stringify([pid, birth, journal]);

/** Every `pi` that has claimed a session. The claims are read at each query, so no answer depends on the watcher. */
export class Terminals implements Sharing {
  readonly #folder: string;
  readonly #safe: boolean;
  readonly #log: Log;
  readonly #known = new Map<string, Terminal>();
  readonly #listeners = new Set<(thread: string) => void>();
  #stopWatching: (() => void) | undefined;

  constructor(agentDir: string, safe: boolean, log: Log) {
    this.#folder = claimsFolder(agentDir);
    this.#safe = safe;
    this.#log = log;
    this.#watch();
    this.#lookSoon();
  }

  owner(locator: string): Terminal | undefined {
    return this.#look().find(({ claim }) => isFor(claim, locator));
  }

  working(): string[] {
    return [...this.#known.values()].filter(({ working }) => working).map(({ claim }) => claim.thread);
  }

  finishedSince(locator: string, mark: number): boolean {
    const last = branchBackward(locator).find(({ entry, line }) => entry.message !== undefined || line.start < mark);
    return last !== undefined && last.line.start >= mark && last.entry.tauTerminalEnd === true;
  }

  subscribe(changed: (thread: string) => void): () => void {
    this.#listeners.add(changed);
    return () => this.#listeners.delete(changed);
  }

  /** Wraps a journal so that its writes are refused while a `pi` owns the session. */
  guarding(journal: Journal): Journal {
    const guarded =
      <Rest extends unknown[], Result>(write: (locator: string, ...rest: Rest) => Result) =>
      (locator: string, ...rest: Rest): Result => {
        refuseIfClaimed(this.#folder, locator);
        return write(locator, ...rest);
      };
    const { tree, rewinding } = journal;
    return {
      ...journal,
      mend: guarded(journal.mend.bind(journal)),
      addNotice: guarded(journal.addNotice.bind(journal)),
      rename: guarded(journal.rename.bind(journal)),
      trash: guarded(journal.trash.bind(journal)),
      rewinding: rewinding && {
        position: guarded(rewinding.position.bind(rewinding)),
        back: guarded(rewinding.back.bind(rewinding)),
        forward: guarded(rewinding.forward.bind(rewinding)),
      },
      tree: tree && { ...tree, goTo: guarded(tree.goTo.bind(tree)) },
    };
  }

  examine(): Promise<Finding[]> {
    const subject = "Pi bridge";
    const findings = this.#look().map(async (terminal): Promise<Finding> => {
      const { pid, thread } = terminal.claim;
      try {
        await terminal.reach();
        return { subject, level: "ok", text: `attached to \`pi\` (process ${pid}), which has the thread ${thread}` };
      } catch (error) {
        return { subject, level: "warning", text: `the thread ${thread} takes no prompts`, remedy: messageOf(error) };
      }
    });
    return Promise.all(findings);
  }

  #watch(): void {
    this.#stopWatching?.();
    const failed = (error: unknown): void => this.#log.error("The bridge's claims cannot be watched", { error });
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const changed = (name?: string): void => {
        // The folder itself may have been removed.
        if (name === basename(this.#folder)) this.#watch();
        this.#lookSoon();
      };
      this.#stopWatching = watchFolder(this.#folder, { changed, failed });
    } catch (error) {
      failed(error);
    }
  }

  #lookSoon(): void {
    setImmediate(() => {
      try {
        this.#look();
      } catch (error) {
        this.#log.error("The bridge's claims cannot be read", { error });
      }
    });
  }

  #look(): Terminal[] {
    const claims = liveClaims(this.#folder);
    const held = new Set(claims.map(keyOf));
    for (const [key, { actor }] of this.#known)
      if (!held.has(key) && this.#known.delete(key)) actor.send({ type: "owner.left" });
    return claims.map((claim) => {
      const terminal = this.#known.get(keyOf(claim)) ?? this.#add(claim);
      const reopened = terminal.claim.token !== claim.token;
      terminal.claim = claim;
      if (reopened) terminal.actor.send({ type: "wake" });
      return terminal;
    });
  }

  #add(claim: Claim): Terminal {
    // Listeners run later, since a listener asks who the owner is, and this may be called inside such a query.
    const changed = (): void => void setImmediate(() => this.#listeners.forEach((listener) => listener(claim.thread)));
    const missed = (): void => this.#lookSoon();
    const terminal = new Terminal(claim, { folder: this.#folder, safe: this.#safe, changed, missed });
    this.#known.set(keyOf(claim), terminal);
    terminal.actor.start();
    changed();
    return terminal;
  }
}
