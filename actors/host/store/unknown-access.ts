import * as z from "zod/mini";
import type { AccessLevel } from "../../../machines/protocol/prompt.ts";
import type { Database } from "./database.ts";
import { Memo } from "./memos.ts";

/** The strictest level, since the thread may have had any. */
export const ACCESS_WHEN_UNKNOWN: AccessLevel = "read-only";

/** When a repair last found that threads' rows may be lost. A session from before then may have lost its row. */
export function accessLostAt(database: Database): Memo<number> {
  return new Memo(database, "access-lost-at", z.number());
}
