import { ChevronDown, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Menu, type MenuEntry, useStore, useWatched, useWorkbench } from "tau/kit/view";
import { roster } from "./roster.ts";

/** Chooses where the entrants run, if the user has remote hosts that accept agents. */
export function Spread(): ReactNode {
  const { whereabouts } = useWorkbench();
  const { stored } = roster.current;
  const chosen = useStore(stored).machine;
  const others = useWatched(whereabouts.machines, (list) => list)?.filter(({ agents }) => agents) ?? [];
  if (whereabouts.machine !== undefined || (others.length === 0 && chosen === undefined)) return null;
  const choices = [
    { id: undefined, name: "This computer" },
    { id: "auto", name: "The least busy machines" },
    ...others,
  ];
  const name = choices.find(({ id }) => id === chosen)?.name ?? "A machine that was removed";
  const entries = (): MenuEntry[] =>
    choices.map(({ id, name: label }) => ({
      label,
      checked: id === chosen,
      run: () => stored.set({ ...stored.current, machine: id }),
    }));
  return (
    <Menu entries={entries}>
      <Button look="ghost" icon={Server}>
        Race on: {name}
        <ChevronDown />
      </Button>
    </Menu>
  );
}
