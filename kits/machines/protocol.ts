import type { machines } from "tau/kit";
import type * as z from "zod/mini";

export type RemoteHostInfo = z.infer<typeof machines.protocol.feed.state>[number];

/** Core's kind of tab that shows a remote host's thread. Its parameters are `machine` and `thread`, both ids. */
export const THREAD_TAB = "machines.thread";
