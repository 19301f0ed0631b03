import { ChevronDown } from "lucide-react";
import { type ReactNode, use } from "react";
import { type PreferenceKey, PREFERENCES } from "../../../machines/client/device/preferences.ts";
import { PI } from "../../../machines/client/models/catalogs.ts";
import type { Store } from "../../../machines/client/store.ts";
import { optionLabel } from "../../format.ts";
import { useStore, useWatched } from "../../hooks.ts";
import { ModelPicker } from "../../models/picker.tsx";
import { Button } from "../../primitives/button.tsx";
import { Select, Switch, TextInput } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { type Setting, SettingRow, SettingsScope, SettingsSection, useSetting } from "../layout.tsx";
import type { RowSpec, Sections } from "./rows.ts";

function PreferenceRow({ id, label, about }: RowSpec): ReactNode {
  const store: Store<string> = useWorkbench().preferences[id as PreferenceKey];
  const value = useStore(store);
  const options = Object.entries<string>(PREFERENCES[id as PreferenceKey].options);
  const [usual = ""] = options[0] ?? [];
  const setting = value === usual ? undefined : { origin: "Modified", reset: () => store.set(usual) };
  return (
    <SettingRow id={id} label={label} about={about} needs="read" setting={setting}>
      <Select
        label={label}
        value={value}
        options={Object.fromEntries(options.map(([option, name]) => [option, optionLabel(name)]))}
        onChange={(chosen) => store.set(chosen)}
      />
    </SettingRow>
  );
}

function DefaultModelPicker({ anchor }: { anchor: Element }): ReactNode {
  const model = useSetting<string>("pi.defaultModel");
  const thinking = useSetting<string>("pi.defaultThinkingLevel");
  return (
    <ModelPicker
      anchor={anchor}
      side="bottom"
      project={use(SettingsScope)}
      runtime={PI}
      only
      model={model.value}
      thinking={thinking.value}
      onModel={(offering) => (model.set(offering.model.key), true)}
      onThinking={thinking.set}
    />
  );
}

function ModelField({ label, setting }: { label: string; setting: Setting }): ReactNode {
  const { overlay, catalogOf } = useWorkbench();
  const project = use(SettingsScope);
  const known = useWatched(catalogOf(PI), (catalog) => catalog?.models.find(({ key }) => key === setting.value));
  const name = known?.name ?? (typeof setting.value === "string" ? setting.value : "Automatic");
  const open = (anchor: Element): void =>
    overlay.set(
      <SettingsScope value={project}>
        <DefaultModelPicker anchor={anchor} />
      </SettingsScope>,
    );
  return (
    <Button
      className="select"
      aria-haspopup="dialog"
      aria-label={`${label}: ${name}`}
      disabled={setting.locked}
      onClick={({ currentTarget }) => open(currentTarget)}
    >
      <span className="cut">{name}</span>
      <ChevronDown />
    </Button>
  );
}

/** Input that is not a number goes to the host as it is, and the host refuses it with the reason. */
function numberIn(typed: string): unknown {
  return typed.trim() === "" ? undefined : /^\s*-?\d*\.?\d+\s*$/.test(typed) ? Number(typed) : typed;
}

function ConfigRow({ id, label, about, control }: RowSpec): ReactNode {
  const setting = useSetting<unknown>(id);
  const { value, set } = setting;
  const inProject = use(SettingsScope) !== undefined;
  const field = { label, disabled: setting.locked };
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return (
    <SettingRow id={id} label={label} about={about} setting={setting}>
      {control === "switch" && <Switch {...field} value={value === true} onChange={set} />}
      {control === "number" && <TextInput {...field} numeric value={text} onChange={(typed) => set(numberIn(typed))} />}
      {control === "text" && (
        <TextInput {...field} value={text} onChange={(typed) => set(typed || (inProject ? "" : undefined))} />
      )}
      {control === "model" && <ModelField label={label} setting={setting} />}
      {typeof control === "object" && <Select {...field} value={text} options={control} onChange={set} />}
    </SettingRow>
  );
}

export function SettingsTable({ sections }: { sections: Sections }): ReactNode {
  const inProject = use(SettingsScope) !== undefined;
  // A device's preferences have no project level.
  const shown = Object.entries(sections).filter(
    ([, rows]) => !inProject || rows.some(({ control }) => control !== "preference"),
  );
  return shown.map(([title, rows]) => (
    <SettingsSection key={title} title={title}>
      {rows.map((row) =>
        row.control === "preference" ? <PreferenceRow key={row.id} {...row} /> : <ConfigRow key={row.id} {...row} />,
      )}
    </SettingsSection>
  ));
}
