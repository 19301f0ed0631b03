import type { Actor } from "xstate";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { withoutSecrets } from "../../machines/host/secrets.ts";
import { signInMachine } from "../../machines/host/sign-in.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { signInProtocol, type SignInView } from "../../machines/protocol/sign-in.ts";
import { Feed } from "../../transports/feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import type { Accounts, SignInFlow } from "./runtime.ts";

/** A runtime's sign-ins, for clients. `changed` resolves once its catalog shows the result. */
export function serveSignIn(
  accounts: Accounts,
  clock: Clock,
  changed: () => Promise<unknown>,
): { served: Served; actor: Actor<typeof signInMachine> } {
  let current: { flow: SignInFlow; secrets: string[] } | undefined;
  const effects: EffectsOf<typeof signInMachine> = {
    flow(report, request) {
      const secrets: string[] = [];
      // A provider may repeat a key that it refuses.
      const scrubbed = (text: string): string => withoutSecrets(text, secrets);
      const flow = accounts.signIn(request, (step) =>
        report(step.type === "noted" ? { ...step, note: { ...step.note, text: scrubbed(step.note.text) } } : step),
      );
      current = { flow, secrets };
      flow.ended.then(changed).then(
        () => report({ type: "succeeded" }),
        (error: unknown) => report({ type: "failed", reason: scrubbed(messageOf(error)) }),
      );
      return () => {
        current = undefined;
        flow.cancel();
      };
    },
    passAnswer({ prompt, text }) {
      current?.secrets.push(text);
      current?.flow.answer(prompt, text);
    },
  };
  const actor = createActorWith(signInMachine, effects, { clock }).start();
  const feed = new Feed<SignInView, SignInView>(() => {
    const { value, context } = actor.getSnapshot();
    const { attempt, notes, prompt, reason } = context;
    return { attempt, notes: [...notes], prompt, reason, status: typeof value === "string" ? value : value.open };
  });
  actor.subscribe(() => feed.publish(feed.snapshot()));
  const served = serve(
    signInProtocol,
    {
      start: (request, { id }) => actor.send({ type: "start", attempt: id, request }),
      answer: ({ prompt, text }) => actor.send({ type: "answer", prompt, text: text.trim() }),
      cancel: ({ attempt }) => actor.send({ type: "cancel", attempt }),
      async "sign-out"({ provider }) {
        await accounts.signOut(provider);
        await changed();
      },
    },
    feed,
  );
  return { served, actor };
}
