import { Layers, LayersPlus, Trash2 } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, composerControls, Draft, format, ranked, type Workbench } from "tau/kit/view";
import type { PaletteRow } from "../common/api.ts";
import { restoreDraft, stashDraft, type Stashed, stashed } from "./stash.ts";

type PaletteMenu = NonNullable<PaletteRow["menu"]>;

const LABEL_LENGTH = 120;
const SEARCHED_LENGTH = 5000;

function stash(workbench: Workbench): void {
  const { drafts, route } = workbench;
  const thread = route.current.id;
  if (drafts.of(thread).text.trim() === "") return workbench.toast("There is no draft to stash.");
  const id = stashDraft(workbench, thread, Date.now(), workbench.composers.onScreen.mode);
  // It is restored to the composer on screen, since an emptied draft is gone once it is left.
  workbench.toast("The draft was stashed.", { action: { label: "Undo", run: () => restore(workbench, id) } });
  workbench.composers.focus();
}

function restore(workbench: Workbench, id: string): void {
  const [thread, { mode }] = [workbench.route.current.id, workbench.drafts.of(id)];
  restoreDraft(workbench, id, thread);
  workbench.attempt(() => workbench.composers.carryMode(thread, mode));
  workbench.composers.focus();
}

function discard({ toast, drafts }: Workbench, { id, draft }: Stashed): void {
  drafts.put(id, undefined);
  toast("The stashed prompt was discarded.", { action: { label: "Undo", run: () => drafts.put(id, draft) } });
}

function level(title: string, run: (workbench: Workbench, chosen: Stashed) => void): PaletteMenu {
  const rowOf = (workbench: Workbench, entry: Stashed): PaletteRow => {
    const text = Draft.plainText(entry.draft.text.trimStart().slice(0, SEARCHED_LENGTH)).replaceAll(/\s+/g, " ");
    return {
      id: entry.id,
      label: text.slice(0, LABEL_LENGTH).toWellFormed(),
      keywords: text,
      detail: entry.draft.attachments.map(({ name }) => name).join(", ") || undefined,
      note: format.moment(entry.at),
      run: () => run(workbench, entry),
    };
  };
  return {
    title,
    rows: (workbench, query) =>
      ranked(
        stashed(workbench).map((entry) => rowOf(workbench, entry)),
        query,
      ),
  };
}

const RESTORE = level("Restore", (workbench, { id }) => restore(workbench, id));
const DISCARD = level("Discard", discard);

function choose(workbench: Workbench, menu: PaletteMenu): void {
  if (stashed(workbench).length > 0) workbench.commands.openPalette(menu);
  else workbench.toast("The stash is empty. Stash a draft to use it later in any thread.");
}

const group = "Composer";

export default [
  composerControls.of({
    id: "prompt-stash",
    placement: "menu",
    describe: (workbench, { draft }) => ({
      name: "Stash",
      label: "",
      icon: Layers,
      entries: [
        {
          label: "Stash this draft",
          icon: LayersPlus,
          disabled: draft.text.trim() === "",
          run: () => stash(workbench),
        },
        { label: "Restore a prompt…", icon: Layers, run: () => choose(workbench, RESTORE) },
        { label: "Discard a prompt…", icon: Trash2, run: () => choose(workbench, DISCARD) },
      ],
    }),
  }),
  commands.of({
    id: "stash.put",
    title: "Stash the draft",
    group,
    icon: LayersPlus,
    keys: ["mod+s"],
    when: "!stageFocus && !drawerFocus",
    run: stash,
  }),
  commands.of({
    id: "stash.restore",
    title: "Restore a stashed prompt…",
    group,
    icon: Layers,
    keys: ["mod+alt+s"],
    run: (workbench) => choose(workbench, RESTORE),
  }),
  commands.of({
    id: "stash.discard",
    title: "Discard a stashed prompt…",
    group,
    icon: Trash2,
    available: (workbench) => stashed(workbench).length > 0,
    menu: DISCARD,
  }),
] satisfies Contribution[];
