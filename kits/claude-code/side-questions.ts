import type { Query } from "@anthropic-ai/claude-agent-sdk";
import type { Driver } from "../acp/host-api.ts";
import { totalsOf } from "./totals.ts";

type Answer = Awaited<ReturnType<NonNullable<Driver["answerSideQuestion"]>>>;

/** The SDK has this method and does not declare it. */
type SideAsking = Query & {
  askSideQuestion(question: string): Promise<{ response: string; synthetic: boolean } | null>;
};

async function ask(claude: Query, question: string): Promise<string> {
  const { response = "", synthetic } = (await (claude as SideAsking).askSideQuestion(question)) ?? {};
  const [, failure] = (synthetic && /^\(API error: (.*)\)$/s.exec(response)) || [];
  if (failure) throw new Error(failure);
  return response;
}

/** Asks the thread's own program. Its running totals include the question, and a turn reports them as it ends. */
export async function askInSession(
  claude: Query,
  provider: string,
  question: string,
  isInTurn: () => boolean,
): Promise<Answer> {
  const text = await ask(claude, question);
  const totals = isInTurn() ? undefined : await totalsOf(claude);
  const entries = Object.entries((!isInTurn() && totals) || {});
  return {
    text,
    spent: entries.map(([total, spent]) => ({ model: `${provider}/${total}`, total, spent })),
  };
}

/** Asks a program that was started for the question. Its totals may start from those of the conversation. */
export async function askInCopy(claude: Query, provider: string, question: string): Promise<Answer> {
  const before = await totalsOf(claude);
  const text = await ask(claude, question);
  const spent = Object.entries((before && (await totalsOf(claude))) ?? {}).map(([name, added]) => {
    const earlier = before?.[name];
    for (const kind of Object.keys(added) as (keyof typeof added)[]) added[kind] -= earlier?.[kind] ?? 0;
    return { model: `${provider}/${name}`, spent: added };
  });
  return { text, spent };
}
