import { bufferMachine, type Disk } from "../../kits/files/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const on = (text: string) => ({ text, version: `of ${text}` });
const DISKS = [on("old"), on("theirs"), { version: null }];
const wasShownAs = ({ wasShown }: Step, ...states: string[]) => states.includes(wasShown.state);
/** The file as it was last reported. During a write, only the write's own result counts. */
function diskOf({ input, fold }: Step): Disk {
  type Known = { disk: Disk; writing?: boolean };
  const result = (known: Known, { disk }: Known) => (known.writing ? { ...known, disk } : known);
  return fold<Known>(
    { disk: input.disk },
    {
      write: ({ disk }) => ({ disk, writing: true }),
      "write released": ({ disk }) => ({ disk }),
      "on read": (known, { disk }) => (known.writing ? known : { disk }),
      "on written": result,
      "on refused": result,
    },
  ).disk;
}
const isBasedOnDisk = (step: Step) => step.shown.base.version === diskOf(step).version;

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
  shows: ({ value, context: { text, base, disk, problem } }) => ({ state: value, text, base, disk, problem }),
  invariants: {
    "only the user changes unsaved text": ({ shown, wasShown, on }) =>
      implies(wasShown.state !== "clean" && !on("edited", "merged", "discard"), shown.text === wasShown.text),
    "the buffer shows what was typed": ({ event, shown, on }) => implies(on("edited"), shown.text === event.text),
    "a clean buffer shows the text that is on disk": (step) =>
      implies(step.shown.state === "clean", step.shown.text === (diskOf(step).text ?? "") && isBasedOnDisk(step)),
    "only an overwrite may replace a version that the text is not based on": (step) => {
      const { wasShown, on, did, argsOf } = step;
      const allowed = on("overwrite") ? diskOf(step).version : wasShown.base.version;
      return implies(did("write"), on("save", "convert", "overwrite") && argsOf("write").at(-1)?.over === allowed);
    },
    "a save that fails says why": ({ event, shown, on, had }) =>
      implies(had("write") && on("failed"), shown.problem === event.problem),
    "the conflict remains after an overwrite that fails": (step) =>
      implies(
        step.had("write") && step.on("failed") && step.wasShown.base.version !== diskOf(step).version,
        step.shown.state !== "unsaved",
      ),
    "unsaved text has the text of its base version, if that version is on disk": (step) =>
      implies(step.shown.state === "unsaved" && diskOf(step).text !== undefined, step.shown.base.text !== undefined),
    "a change on disk while there is unsaved text is always shown as a conflict": (step) =>
      implies(step.shown.state === "unsaved", isBasedOnDisk(step)),
    "a save, a conversion and an overwrite write the text when they apply": (step) =>
      step.did("write") ===
      ((step.on("save") && wasShownAs(step, "unsaved")) ||
        (step.on("convert") && wasShownAs(step, "clean", "unsaved")) ||
        (step.on("overwrite") && wasShownAs(step, "conflict"))),
    "a write lasts until its answer or a discard": ({ on, had, has }) =>
      implies(had("write"), has("write") === !on("written", "refused", "failed", "discard")),
    "the version on disk is shown as it was last read, written or found by a refused write": (step) =>
      step.shown.disk === diskOf(step),
    "the text is based on the disk's version after a write or a merge": (step) => {
      const { shown, on, had } = step;
      return implies(
        (on("written") && had("write")) || (on("merged") && wasShownAs(step, "conflict")),
        isBasedOnDisk(step) && shown.state !== "conflict",
      );
    },
    "a merge or a restored draft replaces the text": (step) => {
      const { event, shown, on } = step;
      return implies(
        (on("merged") && wasShownAs(step, "conflict")) || (on("restored") && wasShownAs(step, "clean")),
        shown.text === event.text,
      );
    },
    "a discard leaves it clean": ({ shown, on }) => implies(on("discard"), shown.state === "clean"),
    "text that equals the file is clean, and a conflict needs another version on disk": (step) =>
      implies(!step.has("write") && step.shown.text === diskOf(step).text, step.shown.state === "clean") &&
      implies(step.shown.state === "conflict", !isBasedOnDisk(step)),
    "a clean buffer stays clean when the file changes on disk": (step) =>
      implies(step.on("read") && wasShownAs(step, "clean"), step.shown.state === "clean"),
    "a new save clears the last problem": ({ shown, did }) => implies(did("write"), shown.problem === undefined),
  },
  alwaysReachable: { "it can always become clean": (snapshot) => snapshot.matches("clean") },
} satisfies Model;
