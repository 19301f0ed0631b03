import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { ProjectTrust, Select, SettingRow, SettingsSection, TextInput, useSetting } from "tau/kit/widgets";
import { KIT, LIMITS } from "./protocol.ts";

const PRIORITIES = { normal: "Normal", low: "Low", background: "Background" };

function Limit({ name, label, about }: { name: keyof typeof LIMITS; label: string; about: string }): ReactNode {
  const { toast } = useWorkbench();
  const setting = useSetting<number>("kitSettings", `${KIT}/${name}`);
  const save = (typed: string): void => {
    const isMoney = name === "maxCost";
    if (typed.trim() === "") setting.set(undefined);
    else if ((isMoney ? /^\d+(\.\d+)?$/ : /^\d+$/).test(typed.trim())) setting.set(Number(typed));
    else toast(`Not saved: type ${isMoney ? "a number, like 7.50" : "a whole number"}.`);
  };
  return (
    <SettingRow id={name} label={label} about={about} setting={setting}>
      <TextInput
        numeric
        label={label}
        value={`${setting.value ?? LIMITS[name]}`}
        disabled={setting.locked}
        onChange={save}
      />
    </SettingRow>
  );
}

export default function Page(): ReactNode {
  const priority = useSetting<string>("kitSettings", `${KIT}/priority`);
  return (
    <>
      <ProjectTrust />
      <SettingsSection title="Sub-agents" about="The limits hold for a thread and all the agents below it.">
        <Limit name="maxAgents" label="Agents at once" about="Those past the host's run slots wait in line." />
        <Limit name="maxDepth" label="Depth" about="With 1, a sub-agent cannot start others." />
        <Limit
          name="maxCost"
          label="Cost in dollars"
          about="Reaching it stops them. What a subscription covers does not count."
        />
        <SettingRow
          id="priority"
          label="Priority"
          about="How far their processes give way to your own work."
          setting={priority}
        >
          <Select
            label="Priority"
            value={priority.value ?? "low"}
            options={PRIORITIES}
            disabled={priority.locked}
            onChange={priority.set}
          />
        </SettingRow>
      </SettingsSection>
    </>
  );
}
