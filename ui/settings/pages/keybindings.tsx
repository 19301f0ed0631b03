import { Plus, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ranked } from "../../../machines/client/search/text-match.ts";
import type { Binding } from "../../../machines/keys/bindings.ts";
import { isReservedByBrowsers } from "../../../machines/keys/chords.ts";
import { collisionsOf } from "../../../machines/keys/collisions.ts";
import { formatChord, IS_MAC } from "../../format.ts";
import { useSlot, useStore } from "../../hooks.ts";
import { useBindings } from "../../keys/live-bindings.ts";
import { Button } from "../../primitives/button.tsx";
import { Callout } from "../../primitives/feedback.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { attempt } from "../../primitives/toasts.tsx";
import { type Command, commands, userKeymap } from "../../slots.ts";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";
import { RecordDialog } from "./record-dialog.tsx";

function CommandKeys({ command, bindings }: { command: Command; bindings: readonly Binding[] }): ReactNode {
  const workbench = useWorkbench();
  const keymap = useSlot(userKeymap);
  const own = bindings.filter((binding) => binding.command === command.id);
  const isCustom = keymap?.read(workbench)?.[command.id] !== undefined;
  const record = (replaced?: Binding): void =>
    workbench.overlay.set(<RecordDialog command={command} replaced={replaced} />);
  const conditions = [...new Set(own.map(({ when }) => when))].filter(Boolean);
  const shared = new Set(
    own
      .flatMap((binding) => collisionsOf(binding, bindings))
      .map((other) => workbench.commands.find(other.command)?.title),
  );
  const about = (conditions.length > 0 || shared.size > 0) && (
    <>
      {conditions.map((when) => (
        <code key={when}>{when}</code>
      ))}
      {shared.size > 0 && (
        <span className="collision hstack">
          <TriangleAlert /> Conflicts with {[...shared].join(", ")}
        </span>
      )}
    </>
  );
  const setting = isCustom
    ? { origin: "Modified", reset: () => attempt(() => keymap?.save(workbench, command.id, undefined)) }
    : undefined;
  return (
    <SettingRow id={command.id} label={command.title} about={about} setting={setting}>
      {own.map((binding, index) => {
        const kept = isReservedByBrowsers(binding.chord, IS_MAC);
        return (
          <Button
            key={index}
            className="chord"
            data-kept={kept || undefined}
            data-tooltip={kept ? "Browsers reserve this shortcut" : "Change or remove this shortcut"}
            onClick={() => record(binding)}
          >
            {formatChord(binding.chord)}
          </Button>
        );
      })}
      <Button key="add" icon={Plus} label="Add a shortcut" onClick={() => record()} />
    </SettingRow>
  );
}

export default function KeybindingsPage(): ReactNode {
  const workbench = useWorkbench();
  const bindings = useBindings();
  const offered = useSlot(commands);
  const named = Object.keys(useSlot(userKeymap)?.read(workbench) ?? {});
  const unknown = named.filter((id) => !workbench.commands.find(id));
  // A filter holds until the search in Settings leads to a row.
  const route = useStore(workbench.settingsRoute, (current) => current);
  const [filter, setFilter] = useState({ route, query: "" });
  const query = filter.route === route ? filter.query : "";
  const chordsOf = (id: string): string[] =>
    bindings.filter(({ command }) => command === id).flatMap(({ chord }) => [chord, formatChord(chord)]);
  const found = ranked(
    offered.map((command) => ({
      command,
      label: command.title,
      keywords: [command.id, command.group, ...chordsOf(command.id)].join(" "),
    })),
    query,
  );
  return (
    <>
      <TextInput
        search
        label="Search by command or shortcut"
        value={query}
        onChange={(typed) => setFilter({ route, query: typed })}
      />
      {unknown.length > 0 && (
        <Callout level="info" title="Some of your shortcuts do nothing">
          <p>These commands do not exist, or their extension is turned off: {unknown.join(", ")}.</p>
        </Callout>
      )}
      {[...Map.groupBy(found, ({ command }) => command.group ?? "Other")].map(([group, members]) => (
        <SettingsSection key={group} title={group}>
          {members.map(({ command }) => (
            <CommandKeys key={command.id} command={command} bindings={bindings} />
          ))}
        </SettingsSection>
      ))}
      {found.length === 0 && <output className="picker-empty">No command matches.</output>}
    </>
  );
}
