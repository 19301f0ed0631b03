import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import {
  aboveComposer,
  commands,
  composerGates,
  deferred,
  modelSelection,
  tabKinds,
  titleBar,
  useStore,
} from "tau/kit/view";
import type { ComposerState, ThreadInfo } from "../common/api.ts";
import { raceOfThread } from "./protocol.ts";
import { keys, roster } from "./roster.ts";

const actions = (): Promise<typeof import("./actions.ts")> => import("./actions.ts");
const Bar = deferred(() => import("./bar.tsx"));
const RaceButton = deferred(() => import("./button.tsx"));

function BarOfDraft({ composer }: { composer: ComposerState }): ReactNode {
  return useStore(keys).length > 0 && composer.draft.fresh && <Bar composer={composer} />;
}

function ButtonOfEntrant({ info }: { info: ThreadInfo }): ReactNode {
  const race = raceOfThread(info.id);
  return race && <RaceButton race={race} />;
}

export default [
  roster.effect,
  modelSelection.of({ keys, toggle: (offering) => roster.current.toggle(offering) }),
  aboveComposer.of({ id: "race", View: BarOfDraft }),
  titleBar.of({ id: "race", needs: "write", View: ButtonOfEntrant }),
  tabKinds.of({ kind: "race", needs: "write", icon: Flag, View: deferred(() => import("./board.tsx")) }),
  composerGates.of(async (workbench, composer) => {
    if (!composer.draft.fresh || roster.current.of(composer.id).length === 0) return true;
    await (await actions()).startRace(workbench, composer);
    return false;
  }),
  commands.of({
    id: "race.add",
    title: "Race models…",
    group: "Race",
    icon: Flag,
    available: ({ composers }) => composers.onScreen.draft.fresh !== undefined,
    menu: { title: "Race", rows: async (workbench, query) => (await actions()).entrantRows(workbench, query) },
  }),
  commands.of({
    id: "race.list",
    title: "Show a race…",
    group: "Race",
    icon: Flag,
    menu: { title: "Races", rows: async (workbench, query) => (await actions()).raceRows(workbench, query) },
  }),
] satisfies Contribution[];
