import { expect, test } from "vitest";
import { outcomeOfError } from "../../../machines/host/provider-limit.ts";

const NOW = Date.UTC(2030, 0, 1);

test.each([
  ["You have hit your ChatGPT usage limit (plus plan). Try again in ~42 min.", 42 * 60_000],
  ["429 Rate limit reached. Please try again in 1m30.5s. Visit the docs.", 90_500],
  ["429 slow down, retry after 250ms", 250],
  ["Usage limit reached. Resets in 2 hours, 5 minutes", 125 * 60_000],
  ["Server requested 120s retry delay (max: 60s)", 120_000],
  ["You have reached your API usage limits. You will regain access on 2030-01-02 at 00:00 UTC.", 86_400_000],
  [`{"type":"usage_limit_reached","resets_at":${NOW / 1000 + 60}}`, 60_000],
  ["Too Many Requests", undefined],
])("“%s” is classified as a usage limit", (reason, wait) => {
  expect(outcomeOfError(reason, NOW)).toEqual({ kind: "limited", reason, resetsAt: wait && NOW + wait });
});

test.each([
  "401 the key was revoked",
  "500 request 429 of the batch broke",
  "429 insufficient_quota: check your billing",
  "400 Your credit balance is too low",
])("“%s” is classified as a failure", (reason) => {
  expect(outcomeOfError(reason, NOW)).toEqual({ kind: "failed", reason });
});
