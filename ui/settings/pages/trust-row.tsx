import { type ReactNode, use } from "react";
import { folderName } from "../../format.ts";
import { useStore } from "../../hooks.ts";
import { Select } from "../../primitives/fields.tsx";
import { attempt } from "../../primitives/toasts.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsScope, SettingsSection } from "../layout.tsx";

const OPTIONS = { true: "Trusted", false: "Not trusted", null: "Not decided" };

/** Shows whether a project is trusted, and lets the user change that. */
export function ProjectTrust(): ReactNode {
  const { config } = useWorkbench();
  const project = use(SettingsScope);
  const levels = useStore(config.of(project));
  if (project === undefined || !levels) return null;
  const decide = (choice: string): void =>
    attempt(() => config.of(project).trust(choice === "null" ? null : choice === "true"));
  return (
    <SettingsSection title={`Project: ${folderName(project)}`}>
      <SettingRow
        id="trust"
        label="Project trust"
        setting={{ origin: (levels.trustFrom ?? project) === project ? "" : `Inherited from ${levels.trustFrom}` }}
        about="A project can include settings, extensions and scripts that run with your permissions. Tau uses them only if you trust the project."
      >
        <Select label="Project trust" value={String(levels.trusted)} options={OPTIONS} onChange={decide} />
      </SettingRow>
    </SettingsSection>
  );
}
