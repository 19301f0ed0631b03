import type { ReactNode } from "react";
import { PI } from "./rows.ts";
import { SettingsTable } from "./table.tsx";
import { ProjectTrust } from "./trust-row.tsx";

export default function PiPage(): ReactNode {
  return (
    <>
      <p className="quiet">
        Pi is the agent that comes with Tau. These settings are shared with the pi command, and apply from a thread's
        next message.
      </p>
      <ProjectTrust />
      <SettingsTable sections={PI} />
    </>
  );
}
