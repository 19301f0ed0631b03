import type { ReactNode } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection } from "tau/kit/widgets";

export default function GuideSection(): ReactNode {
  const { commands } = useWorkbench();
  return (
    <SettingsSection title="Getting started">
      <SettingRow id="welcome" label="Set-up guide" about="Choose an agent, a model, a project and an access level.">
        <Button onClick={() => commands.run("onboarding.show")}>Open the guide</Button>
      </SettingRow>
    </SettingsSection>
  );
}
