// The protocol's stable part has no count of tokens, so each agent sends one in its own way.
import type { PromptResponse } from "@agentclientprotocol/sdk";
import * as z from "zod/mini";
import type { AgentEvent } from "./host-api.ts";

export const NOTHING_SPENT = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };
const GROK_TICKS_PER_DOLLAR = 1e10;

const count = z.number().check(z.minimum(0));
const tokens = { inputTokens: count, outputTokens: count, cachedReadTokens: z.nullish(count) };
const unstable = z.object({ usage: z.object(tokens) });
const gemini = z.object({ quota: z.object({ token_count: z.object({ input_tokens: count, output_tokens: count }) }) });
const grokTokens = z.object({ ...tokens, cacheCreationTokens: z.nullish(count), costUsdTicks: z.nullish(count) });
const grokContext = z.object({ totalTokens: z.number().check(z.positive()) });

/** `kind` is the agent's id in the manifest. */
export function usageEvents(response: PromptResponse, kind: string, model: string): AgentEvent[] {
  const { _meta: meta } = response;
  const usage = unstable.safeParse(response).data?.usage;
  if (usage) {
    const { inputTokens: input, outputTokens: output, cachedReadTokens } = usage;
    // The protocol counts a whole session. These two count a turn.
    const total = ["gemini", "opencode"].includes(kind) ? undefined : "tokens";
    return [
      { type: "spent", model, total, spent: { ...NOTHING_SPENT, input, output, cacheRead: cachedReadTokens ?? 0 } },
    ];
  }
  const counted = gemini.safeParse(meta).data?.quota.token_count;
  if (counted)
    return [
      { type: "spent", model, spent: { ...NOTHING_SPENT, input: counted.input_tokens, output: counted.output_tokens } },
    ];
  // Grok's `usage` covers the turn. Its older versions count only the last request, directly in `_meta`.
  const grok = grokTokens.safeParse(meta?.usage ?? meta).data;
  if (!grok) return [];
  const [cacheRead, cacheWrite] = [grok.cachedReadTokens ?? 0, grok.cacheCreationTokens ?? 0];
  const input = Math.max(0, grok.inputTokens - cacheRead - cacheWrite);
  const cost = (grok.costUsdTicks ?? 0) / GROK_TICKS_PER_DOLLAR;
  const context = grokContext.safeParse(meta).data?.totalTokens;
  return [
    { type: "spent", model, spent: { input, output: grok.outputTokens, cacheRead, cacheWrite, cost } },
    ...(context ? [{ type: "context", tokens: context } as const] : []),
  ];
}
