import { type ReactNode, useState } from "react";
import { kits } from "tau/kit";
import { Button, format, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, Field, Form, KitRow, SettingRow, SettingsSection, Switch } from "tau/kit/widgets";
import { install, type KitInfo } from "./install.tsx";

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
        <SettingRow id="source" label="Source" about="An npm package, a Git address, or a folder on the host.">
          <Field className="text-input package-source" aria-label="Source" value={source} onChange={setSource} />
          <Button look="primary" type="submit" aria-disabled={!isReady}>
            {busy ? "Fetching…" : "Install"}
          </Button>
        </SettingRow>
      </Form>{" "}
      <SettingRow
        id="link"
        label="Link the folder"
        about="For a kit that you are writing: it stays where it is, and reloads at each edit."
      >
        <Switch label="Link the folder" value={link} onChange={setLink} />
      </SettingRow>
    </>
  );
}

const REMOVALS: Record<KitInfo["origin"], string> = {
  bundled: "",
  installed: "Its files are deleted, and can be restored for 30 days. What it has stored is deleted for good.",
  linked: "Its folder stays. What it has stored is deleted.",
  project: "Its grant and what it has stored are deleted. Its files stay in the project.",
};

function Kit({ kit }: { kit: KitInfo }): ReactNode {
  const { overlay, peer, navigation } = useWorkbench();
  const { manifest, origin, folder, project, status } = kit;
  const parts = (["host", "worker", "view", "pi", "styles"] as const).filter((part) => manifest[part]);
  const from = {
    bundled: "",
    installed: manifest.version,
    linked: "linked",
    project: `only in ${format.folderName(project ?? "")}`,
  }[origin];
  const facts = [
    from,
    parts.join(", "),
    manifest.permissions.length > 0 && `may use ${manifest.permissions.join(", ")}`,
  ];
  const remove = (at: string): void =>
    overlay.set(
      <Dialog title={`Remove ${manifest.name}?`} verb="Remove" confirm={() => peer.ask(kits, "remove", { folder: at })}>
        {REMOVALS[origin]}
      </Dialog>,
    );
  return (
    <KitRow kit={kit} more={<span className="package-facts">{facts.filter(Boolean).join(" · ")}</span>}>
      <Button look="ghost" onClick={() => navigation.openSettings(`extensions/${manifest.id}`)}>
        Details
      </Button>
      {folder !== undefined && (origin !== "project" || status !== "ungranted") && (
        <Button look="ghost" onClick={() => remove(folder)}>
          Remove…
        </Button>
      )}
    </KitRow>
  );
}

export default function PackagesPage(): ReactNode {
  const { kits: watch, host, peer, overlay } = useWorkbench();
  const { kits: listed = [], unusable = [] } = useWatched(watch) ?? {};
  const version = useWatched(host, (info) => info.version);
  const installed = listed.filter(({ origin }) => origin !== "bundled");
  const discard = (folder: string): void =>
    overlay.set(
      <Dialog
        title={`Remove ${format.folderName(folder)}?`}
        verb="Remove"
        confirm={() => peer.ask(kits, "remove", { folder })}
      >
        A folder in ~/.tau/kits is deleted. A linked one stays where it is.
      </Dialog>,
    );
  return (
    <>
      <SettingsSection
        title="Install"
        about="No install script runs, and nothing else of a kit before you have seen what it may do."
      >
        <InstallForm />
      </SettingsSection>
      <SettingsSection
        title="Installed"
        about={
          installed.length + unusable.length === 0 && (
            <>
              None yet. <code>tau kit new</code> writes one to start from.
            </>
          )
        }
      >
        {installed.map((kit) => (
          <Kit key={kit.manifest.id} kit={kit} />
        ))}
        {unusable.map(({ folder, problem, removable }) => (
          <SettingRow key={folder} id={folder} label={folder} about={<span className="field-error">{problem}</span>}>
            {removable && (
              <Button look="ghost" onClick={() => discard(folder)}>
                Remove…
              </Button>
            )}
          </SettingRow>
        ))}
      </SettingsSection>
      <SettingsSection title={`With Tau ${version}`}>
        {listed.map((kit) => kit.origin === "bundled" && <Kit key={kit.manifest.id} kit={kit} />)}
      </SettingsSection>
    </>
  );
}
