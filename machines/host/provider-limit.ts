import type { Outcome } from "../protocol/prompt.ts";

const LIMIT =
  /^\D{0,20}429\b|rate.?limit|usage.?limit|too many requests|resource.?exhausted|allowance reached|quota exceeded|requested \d+s retry delay/i;
/** These errors do not go away with time. */
const UNPAID = /insufficient.?quota|credit balance|available balance|out of budget/i;

const SPAN =
  /(?:try again|retry|resets?|available again) (?:in|after) ~?((?:\d+(?:\.\d+)? ?[a-z]+,? ?(?:and )?)+)|requested (\d+s)/i;
const DATE =
  /(?:resets?|try again|until|regain access)\D{0,12}(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:\d\d)/i;
const EPOCH_SECONDS = /resets?_?at\W{1,4}(\d{10})\b/i;
const UNITS: readonly [RegExp, number][] = [
  [/^(ms|milli)/i, 1],
  [/^s(ec|$)/i, 1000],
  [/^m(in|$)/i, 60_000],
  [/^h(our|r|$)/i, 3_600_000],
  [/^d(ay|$)/i, 86_400_000],
];

function lengthOf(span: string): number {
  let total = 0;
  for (const [, amount, unit = ""] of span.matchAll(/(\d+(?:\.\d+)?) ?([a-z]+)/gi)) {
    total += Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? 0);
  }
  return Math.ceil(total);
}

function resetTime(message: string, now: number): number | undefined {
  const [, seconds] = EPOCH_SECONDS.exec(message) ?? [];
  if (seconds) return Number(seconds) * 1000;
  const [, day, time, zone] = DATE.exec(message) ?? [];
  if (day) return Date.parse(`${day}T${time}${zone?.replace(/UTC/i, "Z")}`) || undefined;
  const [, span, delay] = SPAN.exec(message) ?? [];
  const length = lengthOf(span ?? delay ?? "");
  return length > 0 ? now + length : undefined;
}

/** Distinguishes a provider's usage or rate limit from its other errors, and reads when the limit resets. */
export function outcomeOfError(reason: string, now: number): Outcome {
  const message = reason.slice(0, 2000);
  if (!LIMIT.test(message) || UNPAID.test(message)) return { kind: "failed", reason };
  return { kind: "limited", reason, resetsAt: resetTime(message, now) };
}
