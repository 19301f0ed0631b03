import { type ReactNode, useCallback, useState } from "react";
import { messageOf } from "tau/kit";
import { Button, Spinner, useLoaded, useLock, useStore, useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection, Switch } from "tau/kit/widgets";
import { CodeSpans } from "../common/api.ts";
import { notifier } from "./notifier.ts";
import { OCCASIONS } from "./occasions.ts";
import { push } from "./protocol.ts";

const ABOUT =
  "Get notified even when Tau is closed. Notifications are encrypted, so your browser's push service cannot read them.";

function PushRow(): ReactNode {
  const { peer, platform, whereabouts } = useWorkbench();
  const { attention } = platform;
  const { pushes, askPermission } = notifier.current;
  const [on, problem, lock] = [useStore(pushes.on), useStore(pushes.problem), useLock()];
  const [busy, setBusy] = useState(false);
  const obstacle = useLoaded(useCallback(async () => (await attention.push?.())?.obstacle(), [attention]));
  const failure = useLoaded(useCallback(() => (on ? peer.ask(push, "failure", {}) : undefined), [peer, on])).value;
  // A browser has only one subscription for an origin, which belongs to the local host.
  if (!attention.push || whereabouts.machine !== undefined) return null;

  const turn = async (wanted: boolean): Promise<void> => {
    // This comes first, while the browser still counts it as part of the user's tap.
    if (wanted) await askPermission();
    if (wanted && attention.permission() !== "granted") throw new Error("This browser does not allow notifications.");
    await pushes.turn(wanted);
  };
  const change = (wanted: boolean): void => {
    if (busy) return;
    setBusy(true);
    turn(wanted)
      .catch((error: unknown) => pushes.problem.set(messageOf(error)))
      .finally(() => setBusy(false));
  };
  const barred = obstacle.value ?? (on ? undefined : lock);
  const about = barred ?? problem ?? (failure && `The last push notification could not be sent: ${failure}`) ?? ABOUT;
  return (
    <SettingRow
      id="push"
      label="Push notifications"
      about={
        <output>
          <CodeSpans text={about} />
        </output>
      }
    >
      {busy && <Spinner />}
      <Switch
        label="Push notifications"
        value={on}
        disabled={obstacle.loading || barred !== undefined}
        onChange={change}
      />
    </SettingRow>
  );
}

const PERMISSIONS = {
  default: "Your browser needs your permission to show notifications.",
  granted: "Notifications are allowed in this browser.",
  denied:
    "Notifications are blocked or not supported in this browser. You can allow them in the browser's settings for this site.",
};

function SwitchRow({ id, label, about }: { id: string; label: string; about: string }): ReactNode {
  const { muted } = notifier.current;
  const off = useStore(muted);
  const change = (on: boolean): void => muted.set(on ? off.filter((other) => other !== id) : [...off, id]);
  return (
    <SettingRow id={id} label={label} about={about}>
      <Switch label={label} value={!off.includes(id)} onChange={change} />
    </SettingRow>
  );
}

function SoundRow(): ReactNode {
  const { sound, playSound } = notifier.current;
  const change = (on: boolean): void => {
    sound.set(on);
    if (on) playSound();
  };
  return (
    <SettingRow id="sound" label="Sound" about="Play a short chime with each notification while Tau is open.">
      <Switch label="Sound" value={useStore(sound)} onChange={change} />
    </SettingRow>
  );
}

export default function NotificationsPage(): ReactNode {
  const { attempt, platform } = useWorkbench();
  const permission = useStore(notifier.current.permission);
  const { problem } = platform.attention;
  const about = problem ? (problem() ?? "Tau sends notifications through the system.") : PERMISSIONS[permission];
  return (
    <>
      <SettingsSection title="On this device">
        <SettingRow id="permission" label="System notifications" about={<output>{about}</output>}>
          {permission === "default" && (
            <Button look="primary" onClick={() => attempt(notifier.current.askPermission)}>
              Allow notifications
            </Button>
          )}
        </SettingRow>
        <PushRow />
        <SoundRow />
        {!platform.app && (
          <SwitchRow id="badge" label="Badge" about="Show the number of items in the inbox on Tau's icon." />
        )}
      </SettingsSection>
      <SettingsSection title="Notify me when" about="You are not notified about the thread that you are looking at.">
        {Object.entries(OCCASIONS).map(([id, occasion]) => (
          <SwitchRow key={id} id={id} {...occasion} />
        ))}
      </SettingsSection>
    </>
  );
}
