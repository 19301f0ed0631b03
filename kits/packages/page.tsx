import { type ReactNode, useState } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { Field, Form, SettingRow, SettingsSection, Switch } from "tau/kit/widgets";
import { install } from "./install.ts";

function InstallForm(): ReactNode {
  const workbench = useWorkbench();
  const [source, setSource] = useState("");
  const [link, setLink] = useState(false);
  const [busy, setBusy] = useState(false);
  const submit = async (): Promise<void> => {
    setBusy(true);
    await install(workbench, source.trim(), link).finally(() => setBusy(false));
    setSource("");
  };
  const isReady = source.trim() !== "" && !busy;
  return (
    <>
      <Form className="package-form" ready={isReady} submit={submit}>
        <SettingRow id="source" label="Source" about="An npm package, a Git URL or the path of a folder.">
          <Field
            className="text-input package-source"
            aria-label="Source"
            placeholder="Package, URL or path"
            value={source}
            onChange={setSource}
          />
          <Button look="primary" type="submit" aria-disabled={!isReady}>
            {busy ? "Installing…" : "Install"}
          </Button>
        </SettingRow>
      </Form>
      <SettingRow
        id="link"
        label="Link the folder"
        about="For an extension that you are developing. It runs from its folder, and reloads when you edit it."
      >
        <Switch label="Link the folder" value={link} onChange={setLink} />
      </SettingRow>
    </>
  );
}

export default function InstallSection(): ReactNode {
  return (
    <SettingsSection
      title="Install an extension"
      about="Nothing in an extension runs until you have reviewed its permissions."
    >
      <InstallForm />
    </SettingsSection>
  );
}
