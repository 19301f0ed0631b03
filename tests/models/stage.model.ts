import { layoutOf, stageMachine } from "../../machines/client/stage/machine.ts";
import { type Tab, tabIdOf, type TabTarget } from "../../machines/client/stage/tabs.ts";
import { implies, type Model, type Step } from "./model.ts";

const editor: TabTarget = { kind: "extension", tabKind: "editor", params: {}, title: "Notes" };
const panel: TabTarget = { kind: "panel", panel: "files" };
const [EDITOR, PANEL] = [tabIdOf(editor), tabIdOf(panel)];
const ids = ({ context }: Step["after"]): string[] => context.tabs.map(({ id }: Tab) => id);
const gone = ({ before, after }: Step): string[] => ids(before).filter((id) => !ids(after).includes(id));
const left = { tabs: [{ id: PANEL, target: panel, preview: false, requests: 0 }], active: PANEL };
const tabOf = ({ context }: Step["after"], id: string): Tab | undefined =>
  context.tabs.find((tab: Tab) => tab.id === id);
const isAsking = ({ after }: Step) => after.matches({ tabs: "asking" });
/** The tabs that a `close` is about. */
const meant = ({ before, event: { id, scope = "this" } }: Step): string[] => {
  const at = ids(before).indexOf(id);
  return ids(before).filter(
    (_, index) => at >= 0 && { this: index === at, others: index !== at, right: index > at }[scope as string],
  );
};
// With a third tab, one close can be about both saved and unsaved work.
const savedFile = { id: "file:a", target: { kind: "file", path: "a" }, preview: false, requests: 0 };

export default {
  machine: stageMachine,
  inputs: [
    { tabs: [], layout: "hidden" },
    { ...left, layout: "beside" },
    { ...left, tabs: [...left.tabs, savedFile], layout: "maximized" },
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
          { type: "retitle", id: EDITOR, title: "Renamed" },
          { type: "dirty", id: EDITOR, dirty: true },
          { type: "close", id: EDITOR },
          ...["this", "others", "right"].map((scope) => ({ type: "close", id: PANEL, scope })),
          { type: "drawer", panel: "files" },
          { type: "drawer" },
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
    "it starts with the layout that it was left in": ({ input, after, on }) =>
      implies(on("init"), layoutOf(after as never) === input.layout && !after.matches({ layout: "inFront" })),
    "a close asks first if any of its tabs has unsaved work, and otherwise closes them all": (step) => {
      const { before, after, on } = step;
      return implies(
        on("close") && before.matches({ tabs: "ready" }),
        meant(step).some((id) => before.context.dirty.includes(id))
          ? isAsking(step) && gone(step).length === 0 && String(after.context.closing) === String(meant(step))
          : !isAsking(step) && String(gone(step)) === String(meant(step)),
      );
    },
    "an answer ends the question, and only a yes closes the tabs that it named": (step) => {
      const { before, after, on } = step;
      return implies(
        on("discard", "keep"),
        !isAsking(step) &&
          after.context.closing.length === 0 &&
          String(gone(step)) ===
            String(on("keep") ? [] : ids(before).filter((id) => before.context.closing.includes(id))),
      );
    },
    "a dropped tab goes without a question": ({ after, on }) => implies(on("drop"), !ids(after).includes(EDITOR)),
    "an activated tab comes to the front and shows": ({ before, event, after, on }) =>
      implies(
        on("activate") && ids(before).includes(event.id),
        after.context.active === event.id &&
          (after.matches({ layout: "inFront" }) || after.matches({ layout: "maximized" })),
      ),
    "a pinned tab is no preview, and an unpinned one is unless it has unsaved work": ({ before, event, after, on }) =>
      implies(
        on("pin") && ids(before).includes(event.id),
        tabOf(after, event.id)?.preview === (!event.pinned && !before.context.dirty.includes(event.id)),
      ),
    "an event for a tab that is not open changes nothing": ({ before, event, after, on }) =>
      implies(
        on("activate", "pin", "dirty") && !ids(before).includes(event.id),
        JSON.stringify([after.value, after.context]) === JSON.stringify([before.value, before.context]),
      ),
    "a tab takes the title and the unsaved mark that its content gives it": ({ before, event, after, on }) =>
      implies(
        on("retitle") && ids(before).includes(event.id),
        JSON.stringify(tabOf(after, event.id) ?? "").includes(event.title),
      ) &&
      implies(on("dirty") && ids(before).includes(event.id), after.context.dirty.includes(event.id) === event.dirty),
    "the drawer shows the panel that it is given": ({ event, after, on }) =>
      implies(on("drawer"), after.context.drawer === event.panel),
    "the layout follows the user's commands": ({ before, after, on }) =>
      implies(on("hide"), after.matches({ layout: "hidden" })) &&
      implies(on("maximize"), after.matches({ layout: "maximized" })) &&
      implies(
        on("show"),
        after.matches({ layout: before.matches({ layout: "maximized" }) ? "maximized" : "inFront" }),
      ) &&
      implies(
        on("show-chat"),
        after.matches({ layout: before.matches({ layout: "hidden" }) ? "hidden" : "behindChat" }),
      ),
    "closing some of the tabs does not hide the others": (step) =>
      implies(
        gone(step).length > 0 && ids(step.after).length > 0 && !step.before.matches({ layout: "hidden" }),
        !step.after.matches({ layout: "hidden" }),
      ),
  },
  alwaysReachable: {
    "every tab can be closed": (snapshot) => ids(snapshot).length === 0 && snapshot.matches({ tabs: "ready" }),
  },
} satisfies Model;
