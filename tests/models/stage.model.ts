import { layoutOf, stageMachine } from "../../machines/client/stage/machine.ts";
import { type Tab, tabIdOf, type TabTarget } from "../../machines/client/stage/tabs.ts";
import { implies, type Model, type Step } from "./model.ts";

const editor: TabTarget = { kind: "extension", tabKind: "editor", params: {}, title: "Notes" };
const panel: TabTarget = { kind: "panel", panel: "files" };
const [EDITOR, PANEL] = [tabIdOf(editor), tabIdOf(panel)];
const ids = ({ context }: Step["after"]): string[] => context.tabs.map(({ id }: Tab) => id);
const gone = ({ before, after }: Step): string[] => ids(before).filter((id) => !ids(after).includes(id));
const left = { tabs: [{ id: PANEL, target: panel, preview: false, requests: 0 }], active: PANEL };

export default {
  machine: stageMachine,
  inputs: [
    { tabs: [], layout: "hidden" },
    { ...left, layout: "beside" },
    { ...left, layout: "maximized" },
  ],
  abstract: ({ tabs, active, drawer, dirty, closing }) => [
    (tabs as Tab[]).map(({ id, preview }) => [id, preview]),
    active,
    drawer,
    dirty,
    closing,
  ],
  events: (snapshot) =>
    // The question is modal, but a kit may still save, close or go meanwhile.
    snapshot.matches({ tabs: "asking" })
      ? [
          { type: "discard" },
          { type: "keep" },
          { type: "dirty", id: EDITOR, dirty: false },
          { type: "close", id: EDITOR },
          { type: "drop", ids: [EDITOR] },
        ]
      : [
          ...[editor, panel].map((target) => ({ type: "open", target, preview: true })),
          { type: "activate", id: EDITOR },
          { type: "pin", id: PANEL, pinned: true },
          { type: "pin", id: EDITOR, pinned: false },
          { type: "retitle", id: EDITOR, title: "Notes" },
          { type: "dirty", id: EDITOR, dirty: true },
          { type: "close", id: EDITOR },
          ...["this", "others", "right"].map((scope) => ({ type: "close", id: PANEL, scope })),
          { type: "drawer", panel: "files" },
          ...["show", "hide", "maximize", "show-chat"].map((type) => ({ type })),
        ],
  invariants: {
    "unsaved work goes only after a yes, or with its kit": (step) =>
      implies(
        gone(step).some((id) => step.before.context.dirty.includes(id)),
        step.event.type === "discard" || step.event.type === "drop",
      ),
    "a tab's content is told once that it has closed, and of no other": (step) =>
      step.now.join() === (gone(step).length > 0 ? "release" : "") &&
      implies(step.now.length > 0, String(step.all.at(-1)?.args[0]) === String(gone(step))),
    "one thing has one tab, and a panel is in one place": ({ after }) =>
      new Set(ids(after)).size === ids(after).length && !(after.context.drawer && ids(after).includes(PANEL)),
    "there is one preview at most, and it has no unsaved work": ({ after: { context } }) => {
      const previews = context.tabs.filter(({ preview }: Tab) => preview);
      return previews.length <= 1 && !context.dirty.includes(previews[0]?.id);
    },
    "one of the tabs is in front whenever there are any": ({ after }) =>
      ids(after).length === 0 ? after.context.active === undefined : ids(after).includes(after.context.active),
    "what is opened shows": ({ event, after }) =>
      implies(
        event.type === "open",
        layoutOf(after as never) !== "hidden" && after.context.active === tabIdOf(event.target ?? panel),
      ),
    "hiding and maximizing close nothing": (step) =>
      implies(["hide", "maximize", "show-chat"].includes(step.event.type), gone(step).length === 0),
    "the last tab takes the stage with it": (step) =>
      implies(gone(step).length > 0 && ids(step.after).length === 0, step.after.matches({ layout: "hidden" })),
    "the question is asked in view": ({ before, after }) =>
      implies(
        after.matches({ tabs: "asking" }) && before.matches({ tabs: "ready" }),
        !after.matches({ layout: "hidden" }),
      ),
  },
  alwaysReachable: {
    "every tab can be closed": (snapshot) => ids(snapshot).length === 0 && snapshot.matches({ tabs: "ready" }),
  },
} satisfies Model;
