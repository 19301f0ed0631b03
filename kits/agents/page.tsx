import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { Select, SettingRow, SettingsSection, TextInput, useSetting } from "tau/kit/widgets";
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
    <SettingsSection
      title="Sub-agents"
      about="An agent can hand tasks to other agents, called sub-agents. These limits apply to each thread with all of its sub-agents."
    >
      <Limit
        name="maxAgents"
        label="Agents at once"
        about="The most sub-agents that one thread can have working. They also count towards the limit on running threads."
      />
      <Limit
        name="maxDepth"
        label="Depth"
        about="How deeply sub-agents can be nested. At 1, a sub-agent cannot start others."
      />
      <Limit
        name="maxCost"
        label="Cost limit in dollars"
        about="Sub-agents stop at this cost. Usage that a subscription covers does not count."
      />
      <SettingRow
        id="priority"
        label="Priority"
        about="The CPU priority of sub-agents. A lower one keeps your computer responsive."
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
  );
}
