import { stageMachine } from "../../machines/client/stage/machine.ts";
import { type Tab, tabIdOf, type TabTarget } from "../../machines/client/stage/tabs.ts";
import { implies, type Model, type Step } from "./model.ts";

const editor: TabTarget = { kind: "extension", tabKind: "editor", params: {}, title: "Notes" };
const panel: TabTarget = { kind: "panel", panel: "files" };
const [EDITOR, PANEL] = [tabIdOf(editor), tabIdOf(panel)];
const ids = ({ tabs }: { tabs: Tab[] }): string[] => tabs.map(({ id }) => id);
const gone = ({ shown, wasShown }: Step): string[] => ids(wasShown).filter((id) => !ids(shown).includes(id));
const left = { tabs: [{ id: PANEL, target: panel, preview: false, requests: 0 }], active: PANEL };
const tabOf = ({ tabs }: { tabs: Tab[] }, id: string): Tab | undefined => tabs.find((tab) => tab.id === id);
/** The tabs that a `close` is about. */
const meant = ({ wasShown, event: { id, scope = "this" } }: Step): string[] => {
  const at = ids(wasShown).indexOf(id);
  return ids(wasShown).filter(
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
          { type: "file-moved", id: savedFile.id, path: "b" },
          ...["show", "hide", "maximize", "show-chat"].map((type) => ({ type })),
        ],
  shows: ({ value, context: { tabs, active, drawer, dirty, closing } }) => ({
    layout: value.layout,
    asking: value.tabs === "asking",
    tabs,
    active,
    drawer,
    dirty,
    closing,
  }),
  invariants: {
    "a tab with unsaved work closes only after the user confirms, or when its kit is removed": (step) =>
      implies(
        gone(step).some((id) => step.wasShown.dirty.includes(id)),
        step.event.type === "discard" || step.event.type === "drop",
      ),
    "exactly the tabs that have closed are told so, once": (step) =>
      step.now.join() === (gone(step).length > 0 ? "release" : "") &&
      implies(step.now.length > 0, String(step.all.at(-1)?.args[0]) === String(gone(step))),
    "each target has one tab, and a panel is either a tab or in the drawer": ({ shown }) =>
      new Set(ids(shown)).size === ids(shown).length && !(shown.drawer && ids(shown).includes(PANEL)),
    "there is one preview at most, and it has no unsaved work": ({ shown: { tabs, dirty } }) => {
      const previews = tabs.filter(({ preview }: Tab) => preview);
      return previews.length <= 1 && !dirty.includes(previews[0]?.id);
    },
    "one of the tabs is in front whenever there are any": ({ shown }) =>
      ids(shown).length === 0 ? shown.active === undefined : ids(shown).includes(shown.active),
    "a tab that is opened is visible and in front": ({ event, shown }) =>
      implies(event.type === "open", shown.layout !== "hidden" && shown.active === tabIdOf(event.target ?? panel)),
    "hiding and maximizing close nothing": (step) =>
      implies(["hide", "maximize", "show-chat"].includes(step.event.type), gone(step).length === 0),
    "closing the last tab hides the stage": (step) =>
      implies(gone(step).length > 0 && ids(step.shown).length === 0, step.shown.layout === "hidden"),
    "the stage is visible when it asks about unsaved work": ({ wasShown, shown }) =>
      implies(shown.asking && !wasShown.asking, shown.layout !== "hidden"),
    "it starts with the layout that it was left in": ({ input, shown, on }) =>
      implies(on("init"), shown.layout === (input.layout === "beside" ? "behindChat" : input.layout)),
    "a close asks first if any of its tabs has unsaved work, and otherwise closes them all": (step) => {
      const { wasShown, shown, on } = step;
      return implies(
        on("close") && !wasShown.asking,
        meant(step).some((id) => wasShown.dirty.includes(id))
          ? shown.asking && gone(step).length === 0 && String(shown.closing) === String(meant(step))
          : !shown.asking && String(gone(step)) === String(meant(step)),
      );
    },
    "an answer ends the question, and only a discard closes the tabs that it named": (step) => {
      const { wasShown, shown, on } = step;
      return implies(
        on("discard", "keep"),
        !shown.asking &&
          shown.closing.length === 0 &&
          String(gone(step)) === String(on("keep") ? [] : ids(wasShown).filter((id) => wasShown.closing.includes(id))),
      );
    },
    "a moved file's tab keeps its place, and stays in front if it was": ({ wasShown, shown, on }) =>
      implies(
        on("file-moved"),
        String([ids(shown), shown.active]) === String([ids(wasShown), wasShown.active]).replaceAll("file:a", "file:b"),
      ),
    "a dropped tab closes without a question": ({ shown, on }) => implies(on("drop"), !ids(shown).includes(EDITOR)),
    "an activated tab is visible and in front": ({ wasShown, event, shown, on }) =>
      implies(
        on("activate") && ids(wasShown).includes(event.id),
        shown.active === event.id && (shown.layout === "inFront" || shown.layout === "maximized"),
      ),
    "a pinned tab is not a preview, and an unpinned one is, unless it has unsaved work": ({
      wasShown,
      event,
      shown,
      on,
    }) =>
      implies(
        on("pin") && ids(wasShown).includes(event.id),
        tabOf(shown, event.id)?.preview === (!event.pinned && !wasShown.dirty.includes(event.id)),
      ),
    "an event for a tab that is not open changes nothing": ({ event, shown, wasShown, on }) =>
      implies(
        on("activate", "pin", "dirty") && !ids(wasShown).includes(event.id),
        JSON.stringify(shown) === JSON.stringify(wasShown),
      ),
    "a tab takes the title and the unsaved mark that its content gives it": ({ wasShown, event, shown, on }) =>
      implies(
        on("retitle") && ids(wasShown).includes(event.id),
        JSON.stringify(tabOf(shown, event.id) ?? "").includes(event.title),
      ) && implies(on("dirty") && ids(wasShown).includes(event.id), shown.dirty.includes(event.id) === event.dirty),
    "the drawer shows the panel that it is given": ({ event, shown, on }) =>
      implies(on("drawer"), shown.drawer === event.panel),
    "the layout follows the user's commands": ({ wasShown, shown, on }) =>
      implies(on("hide"), shown.layout === "hidden") &&
      implies(on("maximize"), shown.layout === "maximized") &&
      implies(on("show"), shown.layout === (wasShown.layout === "maximized" ? "maximized" : "inFront")) &&
      implies(on("show-chat"), shown.layout === (wasShown.layout === "hidden" ? "hidden" : "behindChat")),
    "closing some of the tabs does not hide the others": (step) =>
      implies(
        gone(step).length > 0 && ids(step.shown).length > 0 && step.wasShown.layout !== "hidden",
        step.shown.layout !== "hidden",
      ),
  },
  alwaysReachable: {
    "every tab can be closed": (snapshot) => ids(snapshot.context).length === 0 && snapshot.matches({ tabs: "ready" }),
  },
} satisfies Model;
