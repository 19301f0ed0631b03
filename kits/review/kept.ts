// What Review keeps on this device, through reloads.
import { StoredRecords, StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import { type Comment, comment } from "./comments.ts";
import { reverted } from "./protocol.ts";

/** Without `turn`, the turn scope follows the latest one. */
const scope = z.object({ kind: z.enum(["turn", "working", "branch"]), turn: z.optional(z.string()) });
export type Scope = z.infer<typeof scope>;
const revert = z.object({ cwd: z.string(), at: z.number(), reverted });
export type Revert = z.infer<typeof revert>;

interface Kept {
  readonly comments: StoredRecords<Comment>;
  /** Commit messages that are not committed yet, by project. */
  readonly messages: StoredRecords<string>;
  readonly scopes: StoredValue<[thread: string, scope: Scope][]>;
  readonly viewed: StoredValue<string[]>;
  readonly reverts: StoredValue<Revert[]>;
  readonly split: StoredValue<boolean>;
}

let kept: Kept | undefined;

export function stateOf({ storage }: Workbench): Kept {
  return (kept ??= {
    comments: new StoredRecords(storage, "tau.review/comment/", comment),
    messages: new StoredRecords(storage, "tau.review/message/", z.string()),
    scopes: new StoredValue(storage, "tau.review/scopes", z.array(z.tuple([z.string(), scope])), []),
    viewed: new StoredValue(storage, "tau.review/viewed", z.array(z.string()), []),
    reverts: new StoredValue(storage, "tau.review/reverts", z.array(revert), []),
    split: new StoredValue(storage, "tau.review/split", z.boolean(), false),
  });
}
