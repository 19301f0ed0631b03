import { ListFilter, Plus, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { ABILITIES, BILLINGS, type PickerView, SORTS } from "../../machines/client/models/picker-rows.ts";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";

const entriesOf = <Key extends string>(labels: Record<Key, string>) => Object.entries(labels) as [Key, string][];

interface ViewMenuProps {
  view: PickerView;
  change: (changes: Partial<PickerView>) => void;
  refresh: () => unknown;
  addProvider: () => void;
}

export function ViewMenu({ view, change, refresh, addProvider }: ViewMenuProps): ReactNode {
  const { abilities, showHidden } = view;
  const entries = (): MenuEntry[] => [
    {
      label: "Sort by",
      hint: SORTS[view.sort],
      entries: entriesOf(SORTS).map(([sort, label]) => ({
        label,
        checked: sort === view.sort,
        run: () => change({ sort }),
      })),
    },
    {
      label: "Billing",
      hint: BILLINGS[view.billing],
      entries: entriesOf(BILLINGS).map(([billing, label]) => ({
        label,
        checked: billing === view.billing,
        run: () => change({ billing }),
      })),
    },
    ...entriesOf(ABILITIES).map(([ability, label]) => ({
      label,
      toggles: true,
      checked: abilities.includes(ability),
      run: () =>
        change({
          abilities: abilities.includes(ability)
            ? abilities.filter((other) => other !== ability)
            : [...abilities, ability],
        }),
    })),
    { label: "Show hidden models", toggles: true, checked: showHidden, run: () => change({ showHidden: !showHidden }) },
    "separator",
    { label: "Refresh", icon: RefreshCw, run: refresh },
    { label: "Add a provider…", icon: Plus, run: addProvider },
  ];
  const isChanged = view.sort !== "relevance" || view.billing !== "any" || abilities.length > 0 || showHidden;
  return (
    <Menu align="end" entries={entries}>
      <Button icon={ListFilter} label="Sort and filter" data-on={isChanged || undefined} />
    </Menu>
  );
}
