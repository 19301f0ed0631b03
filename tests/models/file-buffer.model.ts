import { bufferMachine } from "../../kits/files/machine.ts";
import { implies, type Model } from "./model.ts";

const on = (text: string) => ({ text, version: `of ${text}` });
const DISKS = [on("old"), on("theirs"), { version: null }];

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
  },
  alwaysReachable: { "it can always become clean": (snapshot) => snapshot.matches("clean") },
} satisfies Model;
