import { createCatalogActor } from "../../kits/model-catalog/actor.ts";
import { modelCatalogMachine } from "../../kits/model-catalog/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const at = (revision: number) => ({ revision, models: [] });
const source = (url: string, key: string, offline = false) => ({ url, key, offline });
const SETTINGS = [
  { stored: {} },
  { source: source("a", "first"), stored: {} },
  { source: source("b", "first"), stored: { copy: at(1), url: "b", checkedAt: 0 } },
  { source: source("a", "first", true), stored: { copy: at(2) } },
  { source: source("a", "second"), stored: {} },
];
const RESULTS = [
  ...[1, 2].map((revision) => ({ type: "verified", catalog: at(revision), at: 0 })),
  ...["refused", "unreachable"].map((kind) => ({ type: "failed", problem: { kind, cause: "" }, at: 0 })),
];

const revisionIn = ({ context }: Step["after"]) => context.memory.copy?.revision ?? 0;
const keepsKey = ({ before, after }: Step) => before.context.source?.key === after.context.source?.key;
const isOtherSource = ({ on, event, before }: Step) =>
  on("configured") && JSON.stringify(event.source) !== JSON.stringify(before.context.source);

export default {
  machine: modelCatalogMachine,
  create: createCatalogActor,
  resources: ["check"],
  tasks: ["store"],
  sentBy: { verified: "check", failed: "check" },
  events: (snapshot) => [
    ...SETTINGS.map((setting) => ({ type: "configured", ...setting })),
    { type: "refresh" },
    ...(snapshot.matches("checking") ? RESULTS : []),
  ],
  invariants: {
    "nothing is fetched without an address and a key, or offline": ({ after, now }) =>
      implies(now.includes("check"), after.context.source?.offline === false),
    "under one key, the revision never falls": (step) =>
      implies(keepsKey(step), revisionIn(step.after) >= revisionIn(step.before)),
    "a lower revision is refused, and any other is taken": ({ before, after, event }) =>
      event.type !== "verified" ||
      (event.catalog.revision < revisionIn(before)
        ? after.context.memory.problem?.kind === "refused"
        : after.context.memory.copy === event.catalog && !after.context.memory.problem),
    "only a verified catalog replaces the copy": (step) =>
      implies(
        keepsKey(step) && step.event.type !== "verified",
        step.after.context.memory.copy === step.before.context.memory.copy,
      ),
    "one key's copy is never used under another": (step) =>
      implies(!keepsKey(step), step.after.context.memory.copy === step.event.stored?.copy),
    "every result is stored": ({ event, now }) => now.includes("store") === ["verified", "failed"].includes(event.type),
    "a refresh joins the check that is under way": ({ before, event, now }) =>
      implies(event.type === "refresh", now.join() === (before.matches("waiting") ? "check" : "")),
    "a check of earlier settings is abandoned": ({ before, after, now }) =>
      implies(
        before.matches("checking") && before.context.source !== after.context.source,
        now[0] === "check released",
      ),
    "new settings are used at once, and the same settings change nothing": (step) => {
      const { event, after, now, timerMs, on } = step;
      return (
        implies(isOtherSource(step), after.context.source === event.source) &&
        implies(on("configured") && !isOtherSource(step), now.length === 0 && timerMs === undefined)
      );
    },
    "an address that was never checked is checked at once, and any other when it is due": (step) => {
      const { event, after, has } = step;
      return implies(
        isOtherSource(step) && event.source?.offline === false,
        after.context.memory.checkedAt === undefined ? has("check") && has("after patience") : has("after due"),
      );
    },
    "without a source it is off, and with one out of reach it is offline": ({ after }) =>
      after.matches("off") === (after.context.source === undefined) &&
      after.matches("offline") === (after.context.source?.offline === true),
    "a check is made when it is due or asked for": ({ on, had, has }) =>
      implies(had("after due") && on("after due", "refresh"), has("check")),
    "the first check goes on when the wait for it ends": ({ now, on, has }) =>
      implies(on("after patience"), now.length === 0 && !has("after patience")),
    "the next check is scheduled once a result is stored, or could not be": ({ on, has }) =>
      implies(on("store done", "store failed"), has("after due")),
    "a failed check or store is shown": ({ event, after, on }) =>
      implies(on("failed"), after.context.memory.problem === event.problem) &&
      implies(on("store failed"), after.context.memory.problem?.cause.includes("could not be stored")),
  },
  alwaysReachable: { "it can always come to rest with a copy": (now) => now.matches("waiting") && revisionIn(now) > 0 },
} satisfies Model;
