import type { ReactNode } from "react";
import { Select, SettingRow, SettingsSection, useSetting } from "tau/kit/widgets";
import { KIT } from "./protocol.ts";

const SCREENS = { private: "A private display", real: "My screen" };

export default function Page(): ReactNode {
  const screen = useSetting<string>("kitSettings", `${KIT}/screen`);
  return (
    <SettingsSection title="Computer Use">
      <SettingRow
        id="screen"
        label="Where agents work"
        about="On Linux, each thread can have a display of its own, which appears only in its Computer panel. A Mac always uses your screen. Each thread asks before it uses your screen."
        setting={screen}
      >
        <Select
          label="Where agents work"
          options={SCREENS}
          value={screen.value ?? "private"}
          disabled={screen.locked}
          onChange={(value) => screen.set(value === "private" ? undefined : value)}
        />
      </SettingRow>
    </SettingsSection>
  );
}
