// The models are only worth having if they notice a wrong machine. Each case breaks one, and names who must object.
import { expect, test } from "vitest";
import { MODELS } from "./catalogue.ts";
import { check } from "./model.ts";

async function objections(id: string, path: string, wrong: unknown): Promise<string> {
  const model = MODELS.find(({ machine }) => machine.id === id)!;
  const steps = path.split(" > ");
  const field = steps.pop()!;
  const holder = steps.reduce(
    (part, step) => Reflect.get(part, step) ?? part.states[step],
    model.machine.config as { states: Record<string, object> } as never,
  );
  const right = Object.getOwnPropertyDescriptor(holder, field);
  Reflect.set(holder, field, wrong);
  try {
    const { broken, uncovered } = await check(model);
    return [...broken.keys(), ...uncovered.map((transition) => `uncovered: ${transition}`)].join("\n");
  } finally {
    if (right) Object.defineProperty(holder, field, right);
    else Reflect.deleteProperty(holder, field);
  }
}

test.each([
  [
    "delivers although the marker was not stored",
    "thread",
    "turn > starting > marking > invoke > onError",
    { target: "#thread.turn.live.running", actions: "deliverPrompt" },
    "right after its own marker",
  ],
  [
    "rests after a failed save",
    "thread",
    "settling > invoke > onError",
    "resting",
    "until the end of its turn is stored",
  ],
  ["never tries a failed save again", "thread", "unsaved > after", {}, "idle can always be reached"],
  [
    "does not mend after a crash",
    "thread",
    "turn > live > on > runtime.gone > target",
    "#thread.settling",
    "the journal is mended",
  ],
  ["skips the kill after a clean close", "backend", "closing > invoke > onDone", "closed", "never has two processes"],
  ["releases a working runtime", "backend", "alive > on > release", "closing", "never released"],
  [
    "takes any turn's end for its own",
    "backend",
    "alive > busy > on > turn.ended > guard",
    undefined,
    "only the end of the current turn",
  ],
  ["starts a job beside the running one", "lifecycleQueue", "on > job.added > target", ".idle", "never interleave"],
  [
    "restarts without a budget",
    "supervisor",
    "supervising > on > child.failed > 0 > guard",
    undefined,
    "never more restarts",
  ],
  [
    "welcomes a stranger",
    "clientSession",
    "greeting > on > hello > 1 > guard",
    undefined,
    "only a first hello with a credential",
  ],
  [
    "has a transition that cannot be taken",
    "connection",
    "offline > on > wake",
    ["linked", "signedOut"],
    "uncovered: connection.offline on wake #1",
  ],
  [
    "shows a refusal without a recall",
    "delivery",
    "open > work > sending > invoke > onError > target",
    "#delivery.over",
    "followed by a recall",
  ],
])("a machine that %s is caught", async (_, id, path, wrong, objection) => {
  expect(await objections(id, path, wrong)).toContain(objection);
});
