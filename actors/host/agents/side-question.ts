import { recapOf } from "../../../machines/host/recap.ts";
import { agent } from "../../../machines/protocol/agent.ts";
import type { Transcript } from "../store/transcripts.ts";
import { RECAP_LENGTH } from "./exchange.ts";
import type { AgentWorker } from "./worker.ts";

/** `inTurn`: the program is working on the transcript's last items, so it needs no record of them. */
export async function askSideQuestion(
  worker: AgentWorker,
  transcript: Transcript,
  { text, inTurn, now }: { text: string; inTurn: boolean; now: () => number },
): Promise<string> {
  const { told = 0, model } = transcript.facts;
  const missed = inTurn ? "" : recapOf(transcript.after(told), RECAP_LENGTH);
  const record =
    missed && `This is Tau's record of the conversation's last part.\n\n<record>\n${missed}\n</record>\n\n`;
  const answer = await worker.explained(worker.peer.ask(agent, "side-question", { text: record + text, model }));
  for (const { model: used, spent, total } of answer.spent ?? []) transcript.spend(now(), used, spent, total);
  return answer.text;
}
