import { type ReactNode, useCallback, useState } from "react";
import { messageOf } from "tau/kit";
import { CodeSpans, Spinner, useLoaded, useLock, useStore, useWorkbench } from "tau/kit/view";
import { SettingRow, Switch } from "tau/kit/widgets";
import { notifier } from "./notifier.ts";
import { push } from "./protocol.ts";

const ABOUT = "Also tells you while Tau is closed. It comes through this browser's push service, which cannot read it.";

export function PushRow(): ReactNode {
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
  const about = barred ?? problem ?? (failure && `The last push did not leave: ${failure}`) ?? ABOUT;
  return (
    <SettingRow
      id="push"
      label="Push"
      about={
        <output>
          <CodeSpans text={about} />
        </output>
      }
    >
      {busy && <Spinner />}
      <Switch label="Push" value={on} disabled={obstacle.loading || barred !== undefined} onChange={change} />
    </SettingRow>
  );
}
