import type { ReactNode } from "react";
import { useSlot } from "../../hooks.ts";
import { settingsPages } from "../slots.ts";
import { GENERAL } from "./rows.ts";
import { SettingsTable } from "./table.tsx";
import { ProjectTrust } from "./trust-row.tsx";

export default function GeneralPage(): ReactNode {
  const adopted = useSlot(settingsPages).flatMap(({ adopts = [] }) => adopts);
  const own = Object.entries(GENERAL).map(
    ([title, rows]) => [title, rows.filter(({ id }) => !adopted.includes(id))] as const,
  );
  return (
    <>
      <ProjectTrust />
      <SettingsTable sections={Object.fromEntries(own)} />
    </>
  );
}
