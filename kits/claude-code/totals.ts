import { setTimeout as sleep } from "node:timers/promises";
import type { Query } from "@anthropic-ai/claude-agent-sdk";
import { printOnce } from "../common/host-api.ts";
import { spendingOf } from "./turn.ts";

/** With a subscription, Claude Code also fetches the account's limits before it gives the totals. */
const TOTALS_WAIT_MS = 10_000;

/** What the conversation has used so far, by model. */
export async function totalsOf(claude: Query): Promise<Record<string, ReturnType<typeof spendingOf>> | undefined> {
  try {
    const asked = claude.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    const byModel = (await Promise.race([asked, sleep(TOTALS_WAIT_MS)]))?.session.model_usage;
    return byModel && Object.fromEntries(Object.entries(byModel).map(([name, used]) => [name, spendingOf(used)]));
  } catch (error) {
    printOnce("Claude Code did not say what the conversation has cost", error);
    return undefined;
  }
}
