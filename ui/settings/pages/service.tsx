import { type ReactNode, useState } from "react";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { type Installed, service, type ServiceStatus } from "../../../machines/protocol/service.ts";
import { useLock } from "../../access.ts";
import { useConnection, useLoaded } from "../../hooks.ts";
import { Button } from "../../primitives/button.tsx";
import { Callout, CodeSpans, Skeleton } from "../../primitives/feedback.tsx";
import { Switch } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection, useSetting } from "../layout.tsx";

function standingOf(status: ServiceStatus, outcome: Installed | undefined): string {
  const { manager, obstacle, file, serving, outlivesLogin } = status;
  if (!file && serving) return "The service was removed. Tau keeps running until you quit it.";
  if (!file) return obstacle ?? `${manager} starts Tau when you log in, and again after a crash.`;
  if (serving && outcome === "pending") return "The change applies after `tau service restart`.";
  if (serving) {
    const linger = manager === "systemd" ? ", unless you run `sudo loginctl enable-linger $USER`" : "";
    return `${manager} runs Tau${outlivesLogin ? ", also while you are logged out" : ` until you log out${linger}`}.`;
  }
  if (outcome === "waiting") return "The service takes over when the running threads have finished.";
  if (outcome === "starting") return "The service is starting. Run `tau service status` to check on it.";
  return "The service is installed, but Tau was started without it. Run `tau service start` to switch to it.";
}

function KeepAwakeRow({ problem }: { problem?: string }): ReactNode {
  const setting = useSetting<boolean>("threads.keepAwake");
  const lock = useLock();
  const about =
    setting.value && problem
      ? `Tau could not keep it awake last time. ${problem}`
      : "Prevents sleep while an agent works. The screen may still turn off, and closing a laptop's lid may still put it to sleep.";
  return (
    <SettingRow
      id="threads.keepAwake"
      label="Keep this computer awake"
      about={<CodeSpans text={about} />}
      setting={setting}
    >
      <Switch
        label="Keep this computer awake"
        value={setting.value ?? false}
        disabled={setting.locked || lock !== undefined}
        onChange={setting.set}
      />
    </SettingRow>
  );
}

export default function ServiceSection(): ReactNode {
  const { peer } = useWorkbench();
  const lock = useLock("owner");
  const [last, setLast] = useState<{ busy?: boolean; outcome?: Installed; failure?: string }>({});
  // A take-over by the service shows up as a reconnect.
  const revision = `${useConnection()} ${JSON.stringify(last)}`;
  const { value: status, error } = useLoaded(service, "status", {}, revision);
  // The controls stay enabled meanwhile, so that the focus is not lost.
  const act = (ask: () => Promise<Installed | void>): void => {
    if (last.busy) return;
    setLast({ busy: true });
    ask().then(
      (outcome) => setLast({ outcome: outcome ?? undefined }),
      (failure: unknown) => setLast({ failure: messageOf(failure) }),
    );
  };
  const install = (display: boolean): void => act(() => peer.ask(service, "install", { display }));
  const failure = last.failure ?? error;
  return (
    <SettingsSection title="Service" about={lock}>
      {failure && (
        <Callout
          level="error"
          title={last.failure ? "The service was not changed" : "The service could not be read"}
          text={failure}
        />
      )}
      {!status && !error && <Skeleton label="Reading the service" lines={2} />}
      {status && (
        <SettingRow id="service" label="Run as a service" about={<CodeSpans text={standingOf(status, last.outcome)} />}>
          <Button
            aria-busy={last.busy}
            disabled={lock !== undefined || (!status.file && status.obstacle !== undefined)}
            onClick={() => (status.file ? act(() => peer.ask(service, "uninstall", {})) : install(false))}
          >
            {status.file ? "Remove" : "Install"}
          </Button>
        </SettingRow>
      )}
      {status?.file && status.offersDisplay && (
        <SettingRow
          id="service.display"
          label="Invisible display"
          about={`Programs that agents start open their windows on ${status.display ? `display ${status.display}` : "a display of their own"}, so that they stay off your screen. Changing this restarts Tau.`}
        >
          <Switch
            label="Invisible display"
            value={status.display !== undefined}
            disabled={lock !== undefined}
            onChange={install}
          />
        </SettingRow>
      )}
      {status?.needsSandboxProfile && (
        <SettingRow
          id="service.sandbox"
          label="Sandbox for the window"
          about="This system lets Tau's window use its sandbox only with an AppArmor profile. Adding one asks for an administrator's password on the computer that runs Tau."
        >
          <Button disabled={lock !== undefined} onClick={() => act(() => peer.ask(service, "allow-sandbox", {}))}>
            Add the profile
          </Button>
        </SettingRow>
      )}
      <KeepAwakeRow problem={status?.awakeProblem} />
    </SettingsSection>
  );
}
