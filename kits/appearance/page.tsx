import type { ReactNode } from "react";
import { useStore, useWatched, useWorkbench } from "tau/kit/view";
import { Select, SettingRow, SettingsSection } from "tau/kit/widgets";
import { EVERY_THEME, look, NO_THEME, type Scale, SCALES } from "./look.ts";

const MODES = { system: "System", light: "Light", dark: "Dark" };

function ModeRow(): ReactNode {
  const { theme } = useWorkbench().preferences;
  return (
    <SettingRow id="mode" label="Light or dark" about="System matches this device's setting.">
      <Select
        label="Light or dark"
        value={useStore(theme)}
        options={MODES}
        onChange={(mode) => theme.set(mode as keyof typeof MODES)}
      />
    </SettingRow>
  );
}

function ThemeRow(): ReactNode {
  const { theme } = look.current;
  const chosen = useStore(theme);
  const kits = useWatched(useWorkbench().kits, (list) => list.kits) ?? [];
  const themes = kits.filter(({ isTheme, status }) => isTheme && status === "on").map(({ manifest }) => manifest);
  const options: Record<string, string> = {
    ...(themes.length > 0 && { [EVERY_THEME]: "All installed" }),
    [NO_THEME]: "Tau's default",
    ...Object.fromEntries(themes.map(({ id, name }) => [id, name])),
  };
  const about =
    themes.length > 0
      ? "Choose one of your installed themes."
      : "You can install more themes under Settings → Extensions.";
  return (
    <SettingRow id="package" label="Colour theme" about={about}>
      <Select
        label="Colour theme"
        value={chosen in options ? chosen : NO_THEME}
        options={options}
        disabled={themes.length === 0}
        onChange={(id) => theme.set(id)}
      />
    </SettingRow>
  );
}

function ScaleRow({ scale }: { scale: Scale }): ReactNode {
  const { label, about, factors } = SCALES[scale];
  const chosen = look.current[scale];
  const options = Object.fromEntries(Object.keys(factors).map((name) => [name, name]));
  return (
    <SettingRow id={scale} label={label} about={about}>
      <Select label={label} value={useStore(chosen)} options={options} onChange={(name) => chosen.set(name)} />
    </SettingRow>
  );
}

export default function AppearancePage(): ReactNode {
  return (
    <SettingsSection title="Appearance" about="These settings apply to this device only.">
      <ModeRow />
      <ThemeRow />
      <ScaleRow scale="density" />
      <ScaleRow scale="textSize" />
    </SettingsSection>
  );
}
