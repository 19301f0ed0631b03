import { kitState, Store, StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import { KIT, MAX_ENTRANTS } from "./protocol.ts";

const picked = z.object({ key: z.string(), runtime: z.string(), model: z.string(), label: z.string() });
export type Picked = z.infer<typeof picked>;

/** The keys of the models that the draft on screen will race. */
export const keys = new Store<readonly string[]>([]);

/** One draft at a time has entrants. */
export const roster = kitState((workbench: Workbench, { atEnd }) => {
  const shape = z.object({ draft: z.string(), entries: z.array(picked), machine: z.optional(z.string()) });
  const stored = new StoredValue(workbench.storage, `${KIT}.roster`, shape, { draft: "", entries: [] });
  const of = (draft: string): Picked[] => (stored.current.draft === draft ? stored.current.entries : []);
  const follow = (): void => keys.set(of(workbench.route.current.id).map(({ key }) => key));
  for (const source of [stored, workbench.route]) atEnd(source.subscribe(follow));
  follow();
  const set = (entries: Picked[]): void => {
    const { id: draft } = workbench.route.current;
    // The next race starts on this computer again.
    stored.set({ draft, entries, machine: of(draft).length > 0 ? stored.current.machine : undefined });
  };
  const toggle = ({
    key,
    runtime,
    model,
  }: {
    key: string;
    runtime: string;
    model: { key: string; name: string };
  }): void => {
    const entries = of(workbench.route.current.id);
    if (entries.some((entry) => entry.key === key)) set(entries.filter((entry) => entry.key !== key));
    else if (entries.length === MAX_ENTRANTS) workbench.toast(`A race takes at most ${MAX_ENTRANTS} entrants.`);
    else set([...entries, { key, runtime, model: model.key, label: model.name }]);
  };
  return { of, set, toggle, stored };
});
