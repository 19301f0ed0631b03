import type { Server } from "node:http";
import * as z from "zod/mini";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { listen } from "./listener.ts";
import type { Database } from "./store/database.ts";
import { Memo } from "./store/memos.ts";

/** A browser's sign-in and drafts belong to its origin, so the host comes back on the port it had. */
export async function listenOnSavedPort(
  server: Server,
  database: Database,
  asked: number | undefined,
  warnings: string[],
): Promise<number> {
  const memo = new Memo(database, "port", z.int());
  const before = memo.read();
  try {
    const port = await listen(server, asked ?? before ?? 0);
    if (port !== before) memo.write(port);
    return port;
  } catch (error) {
    if (asked !== undefined || !(error instanceof Refusal)) throw error;
    // The old port stays saved, because the browsers' drafts belong to it.
    const port = await listen(server, 0);
    warnings.push(
      `${error.message} Tau is on port ${port} until its next start, and browsers need a new \`tau link\`.`,
    );
    return port;
  }
}
