import { ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Callout, RuntimeMark, useRuntimes } from "tau/kit/view";
import { SettingRow, SettingsSection, Switch, useSetting } from "tau/kit/widgets";
import { ModelMenu, nameOf } from "./api.ts";
import { type FallbackEntry, fallbacks, KIT } from "./protocol.ts";

export default function Page(): ReactNode {
  const runtimes = useRuntimes();
  const resumes = useSetting<boolean>("kitSettings", `${KIT}/resumeAtReset`);
  const setting = useSetting<FallbackEntry[]>("kitSettings", `${KIT}/fallbacks`);
  const { success, data: listed = [] } = fallbacks.safeParse(setting.value);
  const save = (next: FallbackEntry[]): void => setting.set(next.length > 0 || !setting.reset ? next : undefined);
  const add = (added: FallbackEntry): void =>
    save([...listed.filter(({ runtime, model }) => runtime !== added.runtime || model !== added.model), added]);
  const rowOf = (entry: FallbackEntry, at: number): ReactNode => (
    <SettingRow
      key={at}
      id={`fallback-${at}`}
      label={`${at + 1}. ${nameOf(runtimes, entry)}`}
      icon={<RuntimeMark runtime={entry.runtime} />}
    >
      {at > 0 && (
        <Button
          icon={ArrowUp}
          label="Try it earlier"
          disabled={setting.locked}
          onClick={() => save(listed.toSpliced(at, 1).toSpliced(at - 1, 0, entry))}
        />
      )}
      <Button icon={X} label="Remove" disabled={setting.locked} onClick={() => save(listed.toSpliced(at, 1))} />
    </SettingRow>
  );
  return (
    <SettingsSection
      title="Usage limits"
      about="What Tau does when work that runs without you, such as a schedule or a goal, reaches a usage limit."
    >
      <SettingRow
        id="fallbacks"
        label="Fallback models"
        about="They are tried in order. Another agent continues in a new thread, in the same folder and with a summary."
        setting={setting}
      >
        <ModelMenu pick={add}>
          <Button icon={Plus} disabled={setting.locked}>
            Add a model…
          </Button>
        </ModelMenu>
      </SettingRow>
      {!success && (
        <Callout
          level="error"
          title="The list in config.json cannot be read"
          text="Reset it, or correct `tau.limits/fallbacks` there."
        />
      )}
      {listed.map(rowOf)}
      <SettingRow
        id="resumeAtReset"
        label="Resume when the limit resets"
        about="Applies if no fallback model can take over, and the provider gives a reset time."
        setting={resumes}
      >
        <Switch
          label="Resume when the limit resets"
          value={resumes.value !== false}
          disabled={resumes.locked}
          onChange={resumes.set}
        />
      </SettingRow>
    </SettingsSection>
  );
}
