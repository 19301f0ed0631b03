import { Approval, threadAt } from "tau/kit";
import { Folder, Git, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import { needsOf } from "./coverage.ts";
import { type AccessLevel, describeGrant, type Grant } from "./protocol.ts";
import { RuleStore } from "./rule-store.ts";
import { listSecrets } from "./secrets.ts";

export type Card = Parameters<Call["ask"]>[0];

/** A card offers no more rules than a person would read. */
const MAX_OFFERED = 5;

export interface ApprovalRequest {
  readonly thread: string;
  /** The thread's folders, its own first. */
  readonly folders: readonly [string, ...string[]];
  /** Without it, no rule applies and none is offered. */
  readonly subject?: Approval.Subject;
  readonly card: Card;
  /** A call's `ask`, or else `askInThread`. */
  readonly ask: Call["ask"];
  /** At `edits`, changes in the thread's folders need no rule. */
  readonly access?: AccessLevel;
}

/**
 * Finds remembered rules that cover the subject, or else shows the card and remembers what the user chooses. Returns
 * the refusal for the agent, with the user's reason, or `undefined` if it is allowed. The kit needs `subprocess`.
 */
export async function requestApproval(peer: Peer, request: ApprovalRequest): Promise<string | undefined> {
  const { thread, folders, subject, card, ask, access } = request;
  const sources = await peer.ask(services, "secret-sources", { folders: [...folders] });
  const store = new RuleStore(sources.state);
  const project = Folder.projectOf(folders[0]);
  const git = new Git(() => peer.ask(services, "environment", {}));
  const needs = (subject && (await needsOf(subject, { folders, git, secrets: listSecrets(sources, folders) }))) ?? [];
  const rules = store.list().filter((rule) => (rule.thread ? rule.thread === thread : rule.project === project));
  const granted = access === "edits" ? folders.map((path): Grant => ({ kind: "edits", path })) : [];
  const grants = [...granted, ...rules.map(({ grant }) => grant)];
  const unmet = needs.filter(({ isMetBy }) => !grants.some(isMetBy));
  if (needs.length > 0 && unmet.length === 0) return undefined;

  const offers = new Map(unmet.map(({ offer }) => [describeGrant(offer), offer]));
  const isOffered = offers.size > 0 && offers.size <= MAX_OFFERED;
  const rule = isOffered ? Approval.visible(new Intl.ListFormat("en").format(offers.keys())) : undefined;
  const answer = await ask({ takesReason: true, ...card, rule });
  if (isOffered && answer !== null && typeof answer === "object" && "allowFor" in answer) {
    const scope = { project, thread: answer.allowFor === "thread" ? thread : undefined };
    store.add([...offers.values()].map((grant) => ({ ...scope, grant })));
  }
  return Approval.refusalIn(answer);
}

/** Asks outside any tool call. The card is withdrawn when the signal aborts. The kit needs `threads:write`. */
export function askInThread(peer: Peer, thread: string, asker: string, signal: AbortSignal): Call["ask"] {
  return async (card) => {
    if (signal.aborted) return null;
    const id = crypto.randomUUID();
    const withdraw = (): void => peer.send(threadAt(thread), "take-question-back", { question: id });
    signal.addEventListener("abort", withdraw);
    try {
      return (await peer.ask(threadAt(thread), "relay-question", { question: { ...card, id, asker } })) ?? null;
    } finally {
      signal.removeEventListener("abort", withdraw);
    }
  };
}
