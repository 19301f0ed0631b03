// Providers answer with JSON or a web page. People get a sentence, and the raw reply on request.
import { jsonOf } from "../json.ts";
import type { Outcome } from "../protocol/prompt.ts";
import { clip, MAX_INPUT_LENGTH } from "../protocol/transcript.ts";

const MAX_MESSAGE_LENGTH = 600;
const STATUS = /^(?:API Error:? |unexpected status |Error:? |HTTP )?([45]\d\d)\b:? ?/i;
const PAGE = /<!doctype html|<html/i;

function summaryOf(status: number): string {
  if (status === 401) return "The provider did not accept the sign-in or key";
  if (status === 429) return "The provider is limiting requests";
  if (status === 503 || status === 529) return "The provider is overloaded or unavailable";
  return status >= 500 ? "The provider had an error" : "The provider refused the request";
}

/** Returns the JSON object in a text, and the text before it. */
function jsonIn(text: string): { before: string; value: unknown } | undefined {
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}")];
  // Braces in ordinary text are not JSON.
  const value = jsonOf(text.slice(start, end + 1));
  return value === undefined ? undefined : { before: text.slice(0, start).replace(/\[$/, ""), value };
}

/** A gateway may put the provider's whole reply, as text, into its own message. */
function messageIn(value: unknown, depth = 0): string | undefined {
  if (depth > 8) return undefined;
  if (typeof value === "string") return messageIn(jsonIn(value)?.value, depth + 1) ?? value;
  if (typeof value !== "object" || value === null) return undefined;
  const { metadata, raw, message, error, detail } = value as Record<string, unknown>;
  return [metadata, raw, message, error, detail].map((field) => messageIn(field, depth + 1)).find(Boolean);
}

/** Returns an error as a sentence. `raw` is the original, if that held a provider's reply. */
export function readableError(error: string): { text: string; raw?: string } {
  const raw = clip(error, MAX_INPUT_LENGTH);
  const page = PAGE.exec(raw);
  const json = page ? undefined : jsonIn(raw);
  const [prefix = "", status] = STATUS.exec(raw) ?? [];
  const message = page ? /<title>([^<]*)</i.exec(raw)?.[1] : json ? messageIn(json.value) : raw.slice(prefix.length);
  if (!status && !page && !(json && (message || json.before === ""))) return { text: raw };
  const before = (json?.before ?? raw.slice(0, page?.index)).trim().replace(/:$/, "");
  const opening = status ? `${summaryOf(Number(status))} (${status})` : before || "The provider reported an error";
  const detail = clip((message ?? "").replaceAll(/\s+/g, " ").trim(), MAX_MESSAGE_LENGTH);
  const sentence = detail ? `${opening}${opening.endsWith(".") ? "" : ":"} ${detail}` : opening;
  return { text: /[.!?…。]$/.test(sentence) ? sentence : `${sentence}.`, raw };
}

/** Returns an outcome whose reason is a sentence. */
export function readableOutcome(outcome: Outcome): Outcome {
  const { text, raw } = readableError(outcome.reason ?? "");
  return raw ? { ...outcome, reason: text, raw } : outcome;
}
