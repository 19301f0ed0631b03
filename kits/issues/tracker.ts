import type { Comment } from "../requests/protocol.ts";
import type { Listed } from "./protocol.ts";

export interface Issue extends Listed {
  readonly url: string;
  readonly state: string;
  readonly author: string;
  readonly body: string;
  readonly comments: readonly Pick<Comment, "author" | "at" | "body" | "place">[];
  /** For an open request. */
  readonly branch?: { readonly name: string; readonly base: string; readonly isFork: boolean };
}

/** One repository's issues and requests. */
export interface Tracker {
  /** The open ones that were changed last. */
  recent(): Promise<Listed[]>;
  read(number: number, isRequest: boolean): Promise<Issue>;
}
