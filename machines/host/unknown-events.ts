// An event or a history entry that Tau does not understand becomes a plain row, so that nothing is dropped silently.
import { clip, type ItemOf, MAX_INPUT_LENGTH } from "../protocol/transcript.ts";

const MAX_KIND_LENGTH = 100;
const MAX_DATA_LENGTH = 4000;
/** An event may repeat the agent's settings, and its row is stored and shown to every device that can read the thread. */
const CREDENTIAL_FIELD = /^env$|(headers|authorization|api[-_]?key|token|secret|password)$/i;

const withoutCredentials = (field: string, value: unknown): unknown => (CREDENTIAL_FIELD.test(field) ? "•••" : value);

type UnknownFields = Pick<ItemOf<"notice">, "kind" | "level" | "text" | "raw" | "unknown">;

/** Makes the event for a driver to report when its program sends something that it has no mapping for. */
export function unknownEvent(kind: string, data?: unknown): { type: "unknown"; kind: string; data?: string } {
  const json = data === undefined ? undefined : clip(JSON.stringify(data, withoutCredentials, 2), MAX_DATA_LENGTH);
  return { type: "unknown", kind: clip(kind, MAX_KIND_LENGTH), data: json };
}

/** Returns the fields of the row for such an event. */
export function unknownRow({ kind, data }: { kind: string; data?: string }): UnknownFields {
  const text = `Unrecognised event: ${clip(kind, MAX_KIND_LENGTH)}`;
  return { kind: "notice", level: "info", text, raw: data && clip(data, MAX_DATA_LENGTH), unknown: 1 };
}

/** Returns what changes in a row when it also stands for a later one. It keeps the data of the first few. */
export function repeated(
  row: Pick<UnknownFields, "raw" | "unknown">,
  later: Pick<UnknownFields, "raw" | "unknown">,
): Pick<UnknownFields, "raw" | "unknown"> {
  const unknown = (row.unknown ?? 1) + (later.unknown ?? 1);
  const raw = [row.raw, later.raw].filter(Boolean).join("\n");
  return later.raw && raw.length <= MAX_INPUT_LENGTH ? { unknown, raw } : { unknown };
}
