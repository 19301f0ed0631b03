// The SDK drops an update that its schema does not allow, and the entries of a list that it does not allow.
import type { AnyMessage, SessionNotification } from "@agentclientprotocol/sdk";
import * as z from "zod/mini";
import { IGNORED_UPDATES, MAPPED_UPDATES } from "./kinds.ts";

const UPDATE = "session/update";
const anyUpdate = z.object({ update: z.object({ sessionUpdate: z.string(), content: z.optional(z.unknown()) }) });
const textBlock = z.object({ type: z.literal("text"), text: z.string() });
const withSession = z.object({ sessionId: z.string() });

/** The number of entries in the lists that Tau shows. */
function entriesIn(update: unknown): number {
  const { entries, content, plan } = Object(update) as Record<string, unknown>;
  const own = [entries, content].flatMap((list) => (Array.isArray(list) ? list : (list ?? []))).length;
  return plan ? own + entriesIn(plan) : own;
}

/** Passes what the SDK would drop to the handler of unknown notifications, under another method name and in its order. */
export class DroppedUpdates {
  /** For each update that may yet be dropped, its number of entries and whether the SDK has delivered them all. */
  readonly #pending = new Map<unknown, { entries: number; isWhole: boolean }>();
  #count = 0;

  /** Goes between the agent and the SDK. An update that the SDK must judge is followed by a renamed copy. */
  readonly stream = new TransformStream<AnyMessage, AnyMessage>({
    transform: (message, stream) => {
      if (!("method" in message) || message.method !== UPDATE) return stream.enqueue(message);
      const { params } = message;
      const { sessionUpdate: kind = "without a kind", content } = anyUpdate.safeParse(params).data?.update ?? {};
      const renamed = { ...message, method: `${UPDATE} ${kind}` };
      if (Object.hasOwn(IGNORED_UPDATES, kind)) return stream.enqueue(message);
      if (!MAPPED_UPDATES.has(kind) || !withSession.safeParse(params).success) return stream.enqueue(renamed);
      if (kind.startsWith("agent_")) return stream.enqueue(textBlock.safeParse(content).success ? message : renamed);
      const [given, number] = [params as SessionNotification, ++this.#count];
      this.#pending.set(number, { entries: entriesIn(given.update), isWhole: false });
      stream.enqueue({ ...message, params: { ...given, _meta: { number } } });
      stream.enqueue({ ...renamed, params: { number, given } });
    },
  });

  delivered({ update, _meta }: SessionNotification): void {
    const pending = this.#pending.get(_meta?.number);
    if (pending) pending.isWhole = entriesIn(update) >= pending.entries;
  }

  /** The parameters to show for a notification that has no handler. A copy of an update that was delivered has none. */
  toShow(method: string, params: unknown): { params: unknown } | undefined {
    const { number, given } = Object(params) as Record<string, unknown>;
    const pending = method.startsWith(`${UPDATE} `) && this.#pending.get(number);
    if (!pending) return { params };
    this.#pending.delete(number);
    return pending.isWhole ? undefined : { params: given };
  }
}
