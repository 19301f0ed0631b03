import { kitState, Store, StoredRecords } from "tau/kit/view";
import * as z from "zod/mini";
import type { TerminalInfo } from "./protocol.ts";

/** What commands need of the panel that is drawn. */
export interface ShownPanel {
  readonly terminals: readonly TerminalInfo[];
  readonly current: TerminalInfo;
  /** The selection, or else what is on screen. */
  text(): string;
}

export interface Shared {
  /** The terminal in front on this device, by thread. */
  readonly front: StoredRecords<string>;
  /** The drafts that have terminals. Only this device knows when one of them goes. */
  readonly drafted: StoredRecords<boolean>;
  /** The terminal that gets the focus as soon as it is rendered. */
  readonly focusRequest: Store<string | undefined>;
  /** The threads for which a terminal is on its way. */
  readonly opening: Set<string>;
  panel?: ShownPanel;
}

export const shared = kitState(({ storage, drafts, outbox, peer, logged }, { atEnd }): Shared => {
  const drafted = new StoredRecords(storage, "tau.terminal.draft.", z.boolean());
  const reportLeft = (): void => {
    // Another window may see a draft go only after its prompt has left the outbox too.
    if (!document.hasFocus()) return;
    for (const id of drafted.current.keys()) {
      if (drafts.of(id).fresh || outbox.current.prompts.some(({ thread }) => thread === id)) continue;
      drafted.put(id, undefined);
      import("./protocol.ts")
        .then(({ terminalsOf }) => peer.ask(terminalsOf(id), "draft-left", {}))
        .catch(logged("A discarded draft's terminals could not be closed"));
    }
  };
  // Sending changes the draft and the outbox in one go.
  const lookSoon = (): void => queueMicrotask(reportLeft);
  atEnd(outbox.subscribe(lookSoon));
  atEnd(drafts.subscribe(lookSoon));
  return {
    drafted,
    front: new StoredRecords(storage, "tau.terminal.front.", z.string()),
    focusRequest: new Store<string | undefined>(undefined),
    opening: new Set(),
  };
});
