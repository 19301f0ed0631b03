import type { ReactNode } from "react";
import type { UpdateState } from "../../machines/protocol/window.ts";
import { Button } from "../primitives/button.tsx";
import { SettingRow, SettingsSection } from "../settings/layout.tsx";
import type { Sections } from "../settings/pages/rows.ts";
import { SettingsTable } from "../settings/pages/table.tsx";
import { useWorkbench } from "../workbench.ts";
import { NO_FEED, quit, useWindowState } from "./desktop.ts";
import { QUIT_CHORD } from "./layer.tsx";

export const ROWS: Sections = {
  "Desktop app": [
    {
      id: "host.keepRunning",
      label: "Keep running in the background",
      control: "switch",
      about: "Agents keep working after you quit the app. Closing the window never stops them.",
    },
    {
      id: "confirm.quitWhileRunning",
      label: "Ask before stopping threads",
      control: "switch",
      about: "Ask for confirmation if quitting would interrupt an agent.",
    },
    {
      id: "confirm.quit",
      label: "Prevent accidental quitting",
      control: "switch",
      about: `${QUIT_CHORD} quits only when it is held or pressed twice.`,
    },
  ],
};

function describe({ status, version, problem }: UpdateState): string {
  if (problem) return `The last attempt failed. ${problem}`;
  return {
    off: NO_FEED,
    idle: "Tau looks for a newer version every hour, and installs it only when you say so.",
    checking: "Looking for a newer version…",
    downloading: `Fetching Tau ${version}…`,
    ready: `Tau ${version} is ready to install.`,
  }[status];
}

export default function DesktopPage(): ReactNode {
  const workbench = useWorkbench();
  const update = useWindowState()?.update;
  return (
    <>
      <SettingsTable sections={ROWS} />
      <SettingsSection title="Desktop app updates">
        <SettingRow id="updates" label="Updates" about={update && describe(update)}>
          {update?.status === "ready" ? (
            <Button look="primary" onClick={() => quit(workbench, "update")}>
              Restart and update
            </Button>
          ) : (
            update?.status !== "off" && (
              <Button onClick={() => workbench.commands.run("window.checkUpdates")}>Check now</Button>
            )
          )}
        </SettingRow>
        <SettingRow id="notes" label="Release notes" about="What is new in this version.">
          <Button onClick={() => workbench.commands.run("window.releaseNotes")}>Show</Button>
        </SettingRow>
      </SettingsSection>
    </>
  );
}
