import { ArrowLeft } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { claimsOf } from "../../../machines/kit/permissions.ts";
import type { KitInfo } from "../../../machines/protocol/kits.ts";
import { isRecord } from "../../../machines/protocol/settings.ts";
import { shortPath } from "../../../machines/words.ts";
import { capitalized, folderName } from "../../format.ts";
import { useWatched } from "../../hooks.ts";
import { useRuntimes } from "../../models/use-offerings.ts";
import { KitRow } from "../../platform/kit-row.tsx";
import { Button } from "../../primitives/button.tsx";
import { Callout } from "../../primitives/feedback.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";
import { BundledKits, InstalledKits } from "./kit-list.tsx";

function KitPage({ kit }: { kit: KitInfo }): ReactNode {
  const { registry, navigation } = useWorkbench();
  const added = useSyncExternalStore(registry.subscribe, () => registry.contributionsOf(kit.manifest.id)) ?? [];
  const nameOf = (value: unknown): unknown => isRecord(value) && (value.title ?? value.id ?? value.kind);
  return (
    <>
      <Button look="ghost" icon={ArrowLeft} onClick={() => navigation.openSettings("extensions")}>
        All extensions
      </Button>
      <SettingsSection title={kit.manifest.name} about={kit.manifest.id}>
        <KitRow kit={kit} />
      </SettingsSection>
      <SettingsSection title="Permissions" about={kit.folder}>
        {claimsOf(kit.manifest).map(({ text }) => (
          <SettingRow key={text} id={text} label={text} />
        ))}
      </SettingsSection>
      <SettingsSection
        title="Features"
        about={
          added.length === 0 &&
          (kit.status === "on" ? "It adds nothing to the interface." : "Turn it on to see its features.")
        }
      >
        {[...Map.groupBy(added, ({ slot }) => slot.name)].map(([slot, members]) => (
          <SettingRow
            key={slot}
            id={slot}
            label={capitalized(slot.replaceAll(/[A-Z]/g, " $&").toLowerCase())}
            about={members
              .map(({ value }) => nameOf(value))
              .filter((name) => typeof name === "string")
              .join(", ")}
          />
        ))}
      </SettingsSection>
    </>
  );
}

export default function ExtensionsPage({ part }: { part?: string }): ReactNode {
  const workbench = useWorkbench();
  const kits = useWatched(workbench.kits, (list) => list.kits) ?? [];
  const host = useWatched(workbench.host);
  const runtimes = useRuntimes();
  const shown = kits.find(({ manifest }) => manifest.id === part);
  if (shown) return <KitPage kit={shown} />;
  return (
    <>
      {host?.safe && (
        <Callout level="info" title="Safe mode">
          <p>No extensions are loaded. Any that you turn off here stay off when Tau next starts normally.</p>
        </Callout>
      )}
      <InstalledKits />
      {runtimes.map(
        ({ id, label, catalog }) =>
          catalog?.extensions?.[0] !== undefined && (
            <SettingsSection key={id} title={`${label}'s extensions`} about={`${label} loads these for every project.`}>
              {catalog.extensions.map((path) => (
                <SettingRow
                  key={path}
                  id={path}
                  label={folderName(path.replace(/([/\\]index)?\.\w+$/, ""))}
                  about={shortPath(path, host?.home)}
                />
              ))}
            </SettingsSection>
          ),
      )}
      <BundledKits />
    </>
  );
}
