import { bufferMachine } from "../../kits/files/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const on = (text: string) => ({ text, version: `of ${text}` });
const DISKS = [on("old"), on("theirs"), { version: null }];
const wasShownAs = ({ before }: Step, ...states: string[]) => states.some((state) => before.matches(state));

export default {
  machine: bufferMachine,
  inputs: ["old", "mine"].map((text) => ({ text, base: on("old"), disk: on("old") })),
  resources: ["write"],
  sentBy: { written: "write", refused: "write", failed: "write" },
  events: () => [
    ...["old", "mine"].map((text) => ({ type: "edited", text })),
    { type: "merged", text: "mine" },
    { type: "restored", text: "mine", base: { version: "of old" } },
    { type: "convert", encoding: "utf-16le" },
    ...DISKS.map((disk) => ({ type: "read", disk })),
    ...["save", "overwrite", "discard"].map((type) => ({ type })),
    { type: "written", disk: on("mine") },
    { type: "refused", disk: on("theirs") },
    { type: "failed", problem: "The disk is full." },
  ],
  invariants: {
    "unsaved text changes only by the user's hand": ({ before, event, after }) =>
      implies(
        !before.matches("clean") && !["edited", "merged", "discard"].includes(event.type),
        after.context.text === before.context.text,
      ),
    "what was typed is the text": ({ event, after }) =>
      implies(event.type === "edited", after.context.text === event.text),
    "a clean buffer is what the disk holds": ({ after: { value, context } }) =>
      implies(
        value === "clean",
        context.text === (context.disk.text ?? "") && context.base.version === context.disk.version,
      ),
    "only an overwrite writes over a version that the text was not made from": ({ before, event, now, all }) => {
      const write = all.findLast(({ name }) => name === "write")?.args.at(-1) as { over: unknown } | undefined;
      const allowed = event.type === "overwrite" ? before.context.disk.version : before.context.base.version;
      const isAsked = ["save", "convert", "overwrite"].includes(event.type);
      return implies(now.includes("write"), isAsked && write?.over === allowed);
    },
    "a save that fails says why": ({ before, event, after }) =>
      implies(before.matches("saving") && event.type === "failed", after.context.problem === event.problem),
    "an overwrite that fails leaves the conflict standing": ({ before: { value, context }, event, after }) =>
      implies(
        value === "saving" && event.type === "failed" && context.base.version !== context.disk.version,
        !after.matches("unsaved"),
      ),
    "unsaved text knows the text that it was made from, if the disk has that": ({ after: { value, context } }) =>
      implies(value === "unsaved" && context.disk.text !== undefined, context.base.text !== undefined),
    "a change on disk under unsaved text is always put to the user": ({ after: { value, context } }) =>
      implies(value === "unsaved", context.base.version === context.disk.version),
    "a save, a conversion and an overwrite write the text when they apply": (step) =>
      step.did("write") ===
      ((step.on("save") && wasShownAs(step, "unsaved")) ||
        (step.on("convert") && wasShownAs(step, "clean", "unsaved")) ||
        (step.on("overwrite") && wasShownAs(step, "conflict"))),
    "a write lasts until its answer or a discard": ({ on, had, has }) =>
      implies(had("write"), has("write") === !on("written", "refused", "failed", "discard")),
    "the disk is known as it was last read, written or found by a refused write": ({ event, after, on, had }) =>
      implies(had("write") ? on("written", "refused") : on("read"), after.context.disk === event.disk),
    "the text is based on the disk's version after a write or a merge": (step) => {
      const { after, on, had } = step;
      return implies(
        (on("written") && had("write")) || (on("merged") && wasShownAs(step, "conflict")),
        after.context.base.version === after.context.disk.version && !after.matches("conflict"),
      );
    },
    "a merge or a restored draft replaces the text": (step) => {
      const { event, after, on } = step;
      return implies(
        (on("merged") && wasShownAs(step, "conflict")) || (on("restored") && wasShownAs(step, "clean")),
        after.context.text === event.text,
      );
    },
    "a discard leaves it clean": ({ after, on }) => implies(on("discard"), after.matches("clean")),
    "text that equals the file is clean, and a conflict needs another version on disk": ({ after, has }) =>
      implies(!has("write") && after.context.text === after.context.disk.text, after.matches("clean")) &&
      implies(after.matches("conflict"), after.context.base.version !== after.context.disk.version),
    "a clean buffer follows the disk": (step) =>
      implies(step.on("read") && wasShownAs(step, "clean"), step.after.matches("clean")),
    "a new save clears the last problem": ({ after, did }) =>
      implies(did("write"), after.context.problem === undefined),
  },
  alwaysReachable: { "it can always become clean": (snapshot) => snapshot.matches("clean") },
} satisfies Model;
