import { isDeepStrictEqual } from "node:util";
import { createCatalogActor } from "../../kits/model-catalog/actor.ts";
import { type Memory, modelCatalogMachine, type Source } from "../../kits/model-catalog/machine.ts";
import { type Fold, implies, type Model, type Step } from "./model.ts";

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

const revisionIn = ({ copy }: Memory) => copy?.revision ?? 0;
const sourceOf = (fold: Fold) => fold<Source | undefined>(undefined, { "on configured": (_, event) => event.source });
const keepsKey = ({ fold, foldBefore }: Step) => sourceOf(fold)?.key === sourceOf(foldBefore)?.key;
const isOtherSource = ({ fold, foldBefore }: Step) => !isDeepStrictEqual(sourceOf(fold), sourceOf(foldBefore));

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
  shows: (snapshot) => ({
    ...snapshot.context.memory,
    off: snapshot.matches("off"),
    offline: snapshot.matches("offline"),
  }),
  invariants: {
    "only the configured source is fetched, and never while offline": ({ has, argsOf, fold }) =>
      implies(has("check"), sourceOf(fold)?.offline === false && isDeepStrictEqual(argsOf("check")[1], sourceOf(fold))),
    "under one key, the revision never falls": (step) =>
      implies(keepsKey(step), revisionIn(step.shown) >= revisionIn(step.wasShown)),
    "a lower revision is refused, and any other is accepted": ({ event, shown, wasShown, on }) =>
      !on("verified") ||
      (event.catalog.revision < revisionIn(wasShown)
        ? shown.problem?.kind === "refused"
        : shown.copy === event.catalog && !shown.problem),
    "only a verified catalog replaces the copy": (step) =>
      implies(keepsKey(step) && !step.on("verified"), step.shown.copy === step.wasShown.copy),
    "one key's copy is never used under another": (step) =>
      implies(!keepsKey(step), step.shown.copy === step.event.stored?.copy),
    "every result is stored": ({ event, now }) => now.includes("store") === ["verified", "failed"].includes(event.type),
    "a refresh starts a check only if none is under way": ({ now, on, had }) =>
      implies(on("refresh"), now.join() === (had("after due") ? "check" : "")),
    "a check of earlier settings is abandoned": (step) =>
      implies(step.had("check") && isOtherSource(step), step.now[0] === "check released"),
    "unchanged settings have no effect": (step) =>
      implies(step.on("configured") && !isOtherSource(step), step.now.length === 0 && step.timerMs === undefined),
    "an address that was never checked is checked at once, and any other when it is due": (step) => {
      const { event, shown, has } = step;
      return implies(
        isOtherSource(step) && event.source?.offline === false,
        shown.checkedAt === undefined ? has("check") && has("after patience") : has("after due"),
      );
    },
    "it is shown as off without a source, and as offline with one that may not be reached": ({ shown, fold }) =>
      shown.off === (sourceOf(fold) === undefined) && shown.offline === (sourceOf(fold)?.offline === true),
    "a check is made when it is due or asked for": ({ on, had, has }) =>
      implies(had("after due") && on("after due", "refresh"), has("check")),
    "the first check continues after Pi has stopped waiting for it": ({ now, on, has }) =>
      implies(on("after patience"), now.length === 0 && !has("after patience")),
    "the next check is scheduled once a result is stored, or could not be": ({ on, has }) =>
      implies(on("store done", "store failed"), has("after due")),
    "a failed check or store is shown": ({ event, shown, on }) =>
      implies(on("failed"), shown.problem === event.problem) &&
      implies(on("store failed"), shown.problem?.cause.includes("could not be stored")),
  },
  alwaysReachable: {
    "it can always become idle with a copy": (now) => now.matches("waiting") && revisionIn(now.context.memory) > 0,
  },
} satisfies Model;
