import type { ReactNode } from "react";
import { isTheme } from "../../machines/kit/permissions.ts";
import { afterSwitch, isSwitchedOn, switchKeyOf } from "../../machines/kit/switch.ts";
import { type KitInfo, kits } from "../../machines/protocol/kits.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Switch } from "../primitives/fields.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { SettingRow, useSetting } from "../settings/layout.tsx";
import { useWorkbench } from "../workbench.ts";
import { GrantDialog } from "./grant-dialog.tsx";

/** A kit in Settings: what it is, what is wrong with it, and its switch or the way to grant it. */
export function KitRow({ kit, more, children }: { kit: KitInfo; more?: ReactNode; children?: ReactNode }): ReactNode {
  const { peer, overlay, kitFailures } = useWorkbench();
  const { manifest, status, changed } = kit;
  const { id, name, description } = manifest;
  const inPage = useStore(kitFailures, (failures) => failures.get(id));
  const problem = kit.problem ?? (status === "on" ? inPage : undefined);
  const key = switchKeyOf(kit);
  const { value: listed = [], set, locked } = useSetting<string[]>(key);
  const change = (on: boolean): void => set(afterSwitch(key, listed, id, on));
  const note =
    status === "ungranted"
      ? changed
        ? "Changed since you allowed it"
        : "Needs your approval"
      : isTheme(manifest)
        ? "Theme"
        : undefined;
  const about = (
    <>
      {description}
      {more}
      {problem && <span className="field-error setting-line">It has stopped. {problem}</span>}
    </>
  );
  return (
    <SettingRow
      needs="read"
      id={id}
      label={name}
      about={about}
      setting={note === undefined ? undefined : { origin: note }}
    >
      {status === "failed" && (
        <Button needs="write" onClick={() => attempt(() => peer.ask(kits, "restart", { id }))}>
          Restart
        </Button>
      )}
      {children}
      {status === "ungranted" ? (
        <Button needs="owner" onClick={() => overlay.set(<GrantDialog kit={kit} />)}>
          Review…
        </Button>
      ) : (
        <Switch label={name} value={isSwitchedOn(key, listed, id)} disabled={locked} onChange={change} />
      )}
    </SettingRow>
  );
}
