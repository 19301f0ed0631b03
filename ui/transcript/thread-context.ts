import { createContext, use } from "react";
import type { Detail } from "../../machines/client/transcript/rows.ts";

/** What every row of one transcript shares. It does not change while text streams. */
export interface TranscriptScope {
  readonly thread: string;
  readonly cwd: string;
  readonly detail: Detail;
  /** The runtime can go back to a message or fork at one. */
  readonly hasTree: boolean;
  readonly readOnly: boolean;
  readonly toggle: (key: string, open: boolean) => void;
}

export const TranscriptContext = createContext<TranscriptScope>({
  thread: "",
  cwd: "",
  detail: "focused",
  hasTree: false,
  readOnly: false,
  toggle: () => {},
});

/** Tells a view inside a transcript which thread it is in. */
export function useTranscript(): TranscriptScope {
  return use(TranscriptContext);
}
