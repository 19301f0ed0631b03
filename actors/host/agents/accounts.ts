import { agent } from "../../../machines/protocol/agent.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import type { Accounts } from "../runtime.ts";
import type { AgentOwner, AgentWorker } from "./worker.ts";

const SIGN_IN_DEADLINE_MS = 600_000;

interface QueryableRuntime {
  askOnce(
    ask: (worker: AgentWorker) => Promise<void>,
    options?: { owner: Partial<AgentOwner>; deadlineMs: number },
  ): Promise<void>;
}

/** The program does its own sign-in. Tau shows its messages and the methods that it offers. */
export function accountsOf(runtime: QueryableRuntime): Accounts {
  return {
    signIn(_request, stepped) {
      const cancelled = Promise.withResolvers<void>();
      let reply: ((answer: Answer) => void) | undefined;
      const owner: Partial<AgentOwner> = {
        noted: (note) => stepped({ type: "noted", note }),
        ask: ({ question: { title: message, options = [] } }) => {
          const choices = options.map((label) => ({ id: label, label }));
          stepped({ type: "prompted", prompt: { id: crypto.randomUUID(), message, secret: false, options: choices } });
          return new Promise<Answer>((resolve) => (reply = resolve));
        },
      };
      return {
        ended: runtime.askOnce(({ peer }) => Promise.race([cancelled.promise, peer.ask(agent, "sign-in", {})]), {
          owner,
          deadlineMs: SIGN_IN_DEADLINE_MS,
        }),
        answer: (_prompt, text) => reply?.(text),
        cancel: cancelled.resolve,
      };
    },
    signOut: () => runtime.askOnce(({ peer }) => peer.ask(agent, "sign-out", {})),
  };
}
