import type { Offering } from "../../machines/client/models/offerings.ts";
import { restricts } from "../../machines/protocol/prompt.ts";
import { attempt, toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { runtimeSwitch } from "./slots.ts";

const KEPT_RECENT = 12;

/** A thread cannot change its runtime, so another runtime's model starts a new thread in the same project. */
export function chooseModel(workbench: Workbench, id: string, { key, runtime, model }: Offering): void {
  const { drafts, recentModels, registry } = workbench;
  const composer = workbench.composers.onScreen;
  recentModels.set([key, ...recentModels.current.filter((other) => other !== key)].slice(0, KEPT_RECENT));
  if (runtime !== composer.runtime && !drafts.of(id).fresh) {
    const to = { runtime, model: model.key };
    const way = registry.read(runtimeSwitch);
    workbench.navigation.openDraft(composer.cwd, to);
    const opened = workbench.route.current.id;
    if (restricts(composer.access)) drafts.change(opened, { access: composer.access });
    attempt(() => workbench.composers.carryMode(opened, composer.mode));
    return toast(`A thread cannot switch agents, so Tau started a new thread with ${model.name}.`, {
      action: way && { label: way.label, run: () => way.run(workbench, id, to) },
    });
  }
  if (runtime !== composer.runtime) {
    drafts.bindTo(id, composer.runtime, runtime);
    attempt(() => workbench.composers.carryMode(id, composer.mode));
  }
  drafts.change(id, { model: model.key });
}

const toggled = (keys: readonly string[], key: string): string[] =>
  keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key];

export function toggleFavourite({ config }: Workbench, { key }: Offering): void {
  const next = toggled(config.host.get("favouriteModels") ?? [], key);
  attempt(() => config.host.write("host", { key: "favouriteModels" }, next.length > 0 ? next : undefined));
}

/** Changes what a runtime hides or lists first: on the host, or for one project. */
export function changePreferences(
  { config }: Workbench,
  project: string | undefined,
  runtime: string,
  change: (now: { hidden: string[]; order: string[] }) => { hidden?: string[]; order?: string[] },
): void {
  const view = config.of(project);
  const { hidden = [], order = [] } = view.get("modelPreferences")?.[runtime] ?? {};
  const next = { hidden, order, ...change({ hidden, order }) };
  const isEmpty = next.hidden.length + next.order.length === 0 && project === undefined;
  const name = { key: "modelPreferences", entry: runtime };
  attempt(() => view.write(project === undefined ? "host" : "project", name, isEmpty ? undefined : next));
}

export function toggleHidden(workbench: Workbench, project: string | undefined, { runtime, model }: Offering): void {
  changePreferences(workbench, project, runtime, ({ hidden }) => ({ hidden: toggled(hidden, model.key) }));
}
