import { type ReactNode, useState } from "react";
import { ranked } from "../../../machines/client/search/text-match.ts";
import { type KitInfo, kits } from "../../../machines/protocol/kits.ts";
import { folderName } from "../../format.ts";
import { useWatched } from "../../hooks.ts";
import { KitRow } from "../../platform/kit-row.tsx";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";

const REMOVALS: Record<Exclude<KitInfo["origin"], "bundled"> | "unusable", string> = {
  installed: "Its files are deleted, and can be restored for 30 days. Its data is deleted permanently.",
  linked: "Its data is deleted. Its folder stays where it is.",
  project: "Its permissions and its data are deleted. Its files stay in the project.",
  unusable: "A folder in ~/.tau/kits is deleted. A linked folder stays where it is.",
};

function Remove({ name, folder, effect }: { name: string; folder: string; effect: string }): ReactNode {
  const { overlay, peer } = useWorkbench();
  const confirm = (): void =>
    overlay.set(
      <Dialog title={`Remove ${name}?`} verb="Remove" confirm={() => peer.ask(kits, "remove", { folder })}>
        {effect}
      </Dialog>,
    );
  return (
    <Button look="ghost" needs="owner" onClick={confirm}>
      Remove…
    </Button>
  );
}

function Kit({ kit }: { kit: KitInfo }): ReactNode {
  const { navigation } = useWorkbench();
  const { manifest, origin, folder, project = "", status } = kit;
  const from = {
    bundled: undefined,
    installed: manifest.version && `Version ${manifest.version}`,
    linked: "Linked folder",
    project: `Only in ${folderName(project)}`,
  }[origin];
  const isRemovable = origin !== "bundled" && folder !== undefined && (origin !== "project" || status !== "ungranted");
  return (
    <KitRow kit={kit} more={from && <span className="setting-line">{from}</span>}>
      <Button look="ghost" onClick={() => navigation.openSettings(`extensions/${manifest.id}`)}>
        Details
      </Button>
      {isRemovable && <Remove name={manifest.name} folder={folder} effect={REMOVALS[origin]} />}
    </KitRow>
  );
}

export function InstalledKits(): ReactNode {
  const { kits: listed = [], unusable = [] } = useWatched(useWorkbench().kits) ?? {};
  const installed = listed.filter(({ origin }) => origin !== "bundled");
  return (
    <SettingsSection
      title="Installed"
      about={installed.length + unusable.length === 0 && "You have not installed any extensions."}
    >
      {installed.map((kit) => (
        <Kit key={kit.manifest.id} kit={kit} />
      ))}
      {unusable.map(({ folder, problem, removable }) => (
        <SettingRow key={folder} id={folder} label={folder} about={<span className="field-error">{problem}</span>}>
          {removable && <Remove name={folderName(folder)} folder={folder} effect={REMOVALS.unusable} />}
        </SettingRow>
      ))}
    </SettingsSection>
  );
}

export function BundledKits(): ReactNode {
  const listed = useWatched(useWorkbench().kits, (list) => list.kits) ?? [];
  const [query, setQuery] = useState("");
  const found = ranked(
    listed
      .filter(({ origin }) => origin === "bundled")
      .toSorted((a, b) => a.manifest.name.localeCompare(b.manifest.name))
      .map((kit) => ({ kit, label: kit.manifest.name, keywords: kit.manifest.description })),
    query,
  );
  return (
    <SettingsSection title="Built in" about="Most of Tau's features are extensions. Turn off any that you do not use.">
      <TextInput search label="Search built-in extensions" value={query} onChange={setQuery} />
      {found.map(({ kit }) => (
        <Kit key={kit.manifest.id} kit={kit} />
      ))}
      {found.length === 0 && <output className="picker-empty">No extensions found.</output>}
    </SettingsSection>
  );
}
