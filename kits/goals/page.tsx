import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection, TextInput, useSetting } from "tau/kit/widgets";
import { DEFAULT_LIMITS } from "../triggers/protocol.ts";
import { KIT, limitSettings } from "./protocol.ts";

function Limit({ name, label, about }: { name: keyof typeof limitSettings; label: string; about: string }): ReactNode {
  const { toast } = useWorkbench();
  const setting = useSetting<number>("kitSettings", `${KIT}/${name}`);
  const save = (typed: string): void => {
    const { data, error } = limitSettings[name].safeParse(typed.trim() === "" ? undefined : Number(typed));
    if (error) toast(`Not saved: ${error.issues[0]?.message}.`);
    else setting.set(data);
  };
  const value = String(setting.value ?? DEFAULT_LIMITS[name]);
  return (
    <SettingRow id={name} label={label} about={about} setting={setting}>
      <TextInput numeric label={label} value={value} disabled={setting.locked} onChange={save} />
    </SettingRow>
  );
}

export default function Page(): ReactNode {
  const check = useSetting<string>("kitSettings", `${KIT}/check`);
  return (
    <>
      <SettingsSection title="Goals">
        <SettingRow
          id="check"
          label="Default check"
          about="Tau runs this command after each turn that changes files, and hands a failure back to the agent. It applies only in projects that you trust."
          setting={check}
        >
          <TextInput
            label="Default check"
            placeholder="None"
            value={check.value ?? ""}
            disabled={check.locked}
            onChange={(typed) => check.set(typed.trim())}
          />
        </SettingRow>
      </SettingsSection>
      <SettingsSection
        title="Limits of a goal"
        about="A goal gives up at any of these. At the limit on time or cost, it also stops a running turn."
      >
        <Limit name="rounds" label="Rounds" about="A round is one turn of the agent and the check after it." />
        <Limit name="minutes" label="Minutes" about="Time that the computer sleeps or the goal waits does not count." />
        <Limit name="dollars" label="Cost in dollars" about="What a subscription covers does not count." />
      </SettingsSection>
    </>
  );
}
