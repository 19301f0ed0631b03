import { Trash2 } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { Button } from "tau/kit/view";
import { SettingRow, SettingsSection, Switch, TextInput, useSetting } from "tau/kit/widgets";
import { looksLikeServer, scriptSetting } from "../servers/protocol.ts";
import { KIT } from "./protocol.ts";

/** A longer value is shown whole beside its field, so that it can be read before it is trusted. */
const FITTING_LENGTH = 25;

interface TextRowProps {
  name: string;
  label: string;
  about: string;
  placeholder: string;
  /** It is a list, typed with commas. */
  list?: boolean;
}

function TextRow({ name, label, about, placeholder, list }: TextRowProps): ReactNode {
  const setting = useSetting<unknown>("kitSettings", `${KIT}/${name}`);
  const text = [setting.value]
    .flat()
    .filter((part) => typeof part === "string")
    .join(", ");
  const save = (typed: string): void => {
    // A comma in braces is part of a pattern.
    const value = list
      ? typed
          .split(/,(?![^{]*})/)
          .map((part) => part.trim())
          .filter(Boolean)
      : typed.trim();
    setting.set(value.length > 0 ? value : undefined);
  };
  // A field of one line would join a script's lines.
  const hasLines = text.includes("\n");
  return (
    <SettingRow
      id={name}
      label={label}
      about={
        <>
          {about}
          {(hasLines || text.length > FITTING_LENGTH) && <code className="script-lines">{text}</code>}
        </>
      }
      setting={setting}
    >
      {!hasLines && (
        <TextInput label={label} value={text} placeholder={placeholder} disabled={setting.locked} onChange={save} />
      )}
    </SettingRow>
  );
}

function Scripts(): ReactNode {
  const setting = useSetting<Record<string, unknown>>("kitSettings", `${KIT}/scripts`);
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const scripts = Object.entries(typeof setting.value === "object" ? { ...setting.value } : {});
  const save = (entries: [string, unknown][]): void =>
    setting.set(entries.length > 0 ? Object.fromEntries(entries) : undefined);
  const add = (event: SyntheticEvent): void => {
    event.preventDefault();
    save([...scripts, [name.trim(), command.trim()]]);
    setName("");
    setCommand("");
  };
  return (
    <SettingsSection
      title="Scripts"
      about="Commands that you can run from a thread. They are listed before the ones that Tau finds in the project. A server runs in the background and keeps a log; any other script runs in a terminal."
    >
      {scripts.map(([label, value]) => {
        const given = scriptSetting.safeParse(value).data ?? JSON.stringify(value);
        const { command: text, server = looksLikeServer(label) } =
          typeof given === "string" ? { command: given } : given;
        const setServer = (isServer: boolean): void =>
          save(scripts.map((entry) => (entry[0] === label ? [label, { command: text, server: isServer }] : entry)));
        return (
          <SettingRow
            key={label}
            id={`script ${label}`}
            label={label}
            about={<code className="script-lines">{text}</code>}
            setting={{ origin: setting.origin }}
          >
            <span className="caption" aria-hidden>
              Server
            </span>
            <Switch label={`${label} is a server`} value={server} disabled={setting.locked} onChange={setServer} />
            <Button
              icon={Trash2}
              label={`Remove ${label}`}
              disabled={setting.locked}
              onClick={() => save(scripts.filter(([other]) => other !== label))}
            />
          </SettingRow>
        );
      })}
      <form className="script-form" onSubmit={add}>
        <input
          className="field"
          aria-label="Script name"
          placeholder="Name"
          maxLength={100}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <input
          className="field"
          aria-label="Script command"
          placeholder="Command"
          spellCheck={false}
          value={command}
          onChange={({ target }) => setCommand(target.value)}
        />
        <Button type="submit" disabled={setting.locked || name.trim() === "" || command.trim() === ""}>
          Add
        </Button>
      </form>
    </SettingsSection>
  );
}

function DefaultRow(): ReactNode {
  const setting = useSetting<unknown>("kitSettings", `${KIT}/newWorktree`);
  const label = "Start threads in a new worktree";
  return (
    <SettingRow
      id="newWorktree"
      label={label}
      about="Each thread gets its own branch and copy of the project. You can change this for any thread."
      setting={setting}
    >
      <Switch label={label} value={setting.value === true} disabled={setting.locked} onChange={setting.set} />
    </SettingRow>
  );
}

export default function WorkspacePage(): ReactNode {
  return (
    <>
      <SettingsSection title="Worktrees">
        <DefaultRow />
        <TextRow
          name="copy"
          list
          label="Files to copy"
          about="Git-ignored files to copy into each new worktree, separated by commas."
          placeholder="e.g. .env, config/*.local"
        />
        <TextRow
          name="setup"
          label="Set-up script"
          about="Runs in each new worktree before the agent starts."
          placeholder="e.g. npm ci"
        />
        <TextRow
          name="teardown"
          label="Teardown script"
          about="Runs in the worktree before you remove it."
          placeholder="e.g. docker compose down"
        />
      </SettingsSection>
      <Scripts />
      <SettingsSection title="Project icon">
        <TextRow
          name="icon"
          label="Icon"
          about="The path of an image in the project. If this is empty, the project's favicon is used."
          placeholder="e.g. docs/logo.svg"
        />
      </SettingsSection>
    </>
  );
}
