import type { ComponentProps, ReactNode } from "react";
import { Menu, useRuntimes } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import type { FallbackEntry } from "./protocol.ts";

type Runtimes = ReturnType<typeof useRuntimes>;

export function nameOf(runtimes: Runtimes, { runtime, model }: FallbackEntry): string {
  const { label = runtime, catalog } = runtimes.find(({ id }) => id === runtime) ?? {};
  if (model === undefined) return `${label}'s default model`;
  return `${catalog?.models.find(({ key }) => key === model)?.name ?? model} (${label})`;
}

interface Props extends Pick<ComponentProps<typeof Menu>, "children"> {
  pick: (choice: FallbackEntry) => void;
}

/** Offers the models of every runtime that has some, with a submenu for each provider where it has several. */
export function ModelMenu({ pick, children }: Props): ReactNode {
  const runtimes = useRuntimes().filter(({ catalog }) => catalog?.models.length);
  const entriesOf = ({ id: runtime, catalog }: Runtimes[number]): MenuEntry[] => {
    const groups = [...Map.groupBy(catalog?.models ?? [], ({ provider }) => provider)].map(([label, models]) => ({
      label,
      entries: models.map(({ key, name }) => ({ label: name, run: () => pick({ runtime, model: key }) })),
    }));
    const models = groups.length === 1 ? groups.flatMap(({ entries }) => entries) : groups;
    return [{ label: "Default model", run: () => pick({ runtime }) }, "separator", ...models];
  };
  const entries = (): MenuEntry[] => {
    if (runtimes.length === 0) return [{ label: "No model is available", disabled: true }];
    if (runtimes.length === 1) return runtimes.flatMap(entriesOf);
    return runtimes.map((runtime) => ({ label: runtime.label, entries: entriesOf(runtime) }));
  };
  return <Menu entries={entries}>{children}</Menu>;
}
