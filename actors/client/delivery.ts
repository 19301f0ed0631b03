import type { Outgoing } from "../../machines/client/outbox/outbox.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";

export function deliverTo(peer: Peer, item: Outgoing, signal?: AbortSignal): Promise<void> {
  const { id, thread, content, start, answer } = item;
  if (answer) {
    const given = { question: answer.question, answer: answer.value, attachments: content.attachments };
    return peer.ask(threadAt(thread), "answer", given, id, signal);
  }
  return start
    ? peer.ask(threads, "start", { id: thread, ...start, ...content }, id, signal)
    : peer.ask(threadAt(thread), "prompt", content, id, signal);
}
