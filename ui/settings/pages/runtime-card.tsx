import { ArrowLeft, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { RuntimeEntry as Entry } from "../../../machines/kit/agent-program.ts";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { signInTo } from "../../../machines/protocol/sign-in.ts";
import { useWatched } from "../../hooks.ts";
import { RuntimeMark } from "../../models/marks.tsx";
import type { RuntimeEntry } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { Callout } from "../../primitives/feedback.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { Region } from "../../primitives/region.tsx";
import { attempt } from "../../primitives/toasts.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection, useSetting } from "../layout.tsx";
import { runtimeCardRows } from "../slots.ts";
import { RuntimeDialog } from "./runtime-dialog.tsx";
import { summaryOf } from "./runtime-rows.tsx";
import { SignInDialog } from "./sign-in-dialog.tsx";

function SignInRow({ runtime: { id, label, catalog } }: { runtime: RuntimeEntry }): ReactNode {
  const { overlay, peer } = useWorkbench();
  const { state, signsIn, signsOut } = catalog?.program ?? {};
  if (state !== "ready" && state !== "signed-out") return null;
  const signIn = (): void =>
    overlay.set(
      <SignInDialog runtime={id} provider={{ id, name: label, methods: [], stored: false }} method="oauth" />,
    );
  const signOut = (): void =>
    overlay.set(
      <Dialog
        title={`Sign out of ${label}?`}
        verb="Sign out"
        confirm={() => peer.ask(signInTo(id), "sign-out", { provider: id })}
      >
        {label} will also be signed out when you use it outside Tau.
      </Dialog>,
    );
  return (
    <SettingRow
      id="sign-in"
      label="Sign-in"
      about={`${label} handles its own sign-in. Tau never reads your credentials.`}
    >
      {signsIn && <Button onClick={signIn}>Sign in…</Button>}
      {signsOut && <Button onClick={signOut}>Sign out…</Button>}
    </SettingRow>
  );
}

/** One runtime's program: its state, where it is, and its other instances. */
export function RuntimeCard({ runtime }: { runtime: RuntimeEntry }): ReactNode {
  const { peer, overlay, host, navigation } = useWorkbench();
  const { id, label, kind, catalog } = runtime;
  const pattern = useWatched(host, (info) => info.runtimeKinds.find((other) => other.id === kind));
  const setting = useSetting<Entry>("runtimes", id);
  const [checking, setChecking] = useState(false);
  useEffect(() => peer.send(modelsOf(id), "refresh", {}), [peer, id]);
  const { executable, variable } = catalog?.program ?? {};
  const check = (): void => {
    setChecking(true);
    attempt(() => peer.ask(modelsOf(id), "refresh", { force: true }).finally(() => setChecking(false)));
  };
  const setCommand = (typed: string): void => {
    const { command: _before, ...rest } = setting.value ?? {};
    const entry = typed.trim() ? { ...rest, command: typed.trim() } : rest;
    setting.set(Object.keys(entry).length > 0 ? entry : undefined);
  };
  const remove = (): void => {
    setting.set(undefined);
    navigation.openSettings("providers");
  };
  const confirmRemoval = (): void =>
    overlay.set(
      <Dialog title={`Remove ${label}?`} verb="Remove" confirm={remove}>
        You can still read its threads. To continue them, add an agent with the ID {id} again.
      </Dialog>,
    );
  const needsCommand = pattern?.command === undefined;
  return (
    <>
      <Button look="ghost" icon={ArrowLeft} onClick={() => navigation.openSettings("providers")}>
        All providers
      </Button>
      <SettingsSection title={label}>
        {catalog?.problem && <Callout level="warning" title="This agent is not ready yet" text={catalog.problem} />}
        <SettingRow
          id="state"
          label="Status"
          icon={<RuntimeMark runtime={id} />}
          about={checking ? "Checking…" : summaryOf(runtime)}
        >
          <Button needs="write" icon={RefreshCw} onClick={check}>
            Check again
          </Button>
        </SettingRow>
        <Region slot={runtimeCardRows} props={{ runtime }} />
        <SettingRow
          id="executable"
          label="Executable"
          about={executable ?? "A full path, or the name of a command on your PATH."}
          setting={variable ? { origin: `Set by ${variable}` } : undefined}
        >
          <TextInput
            label="Executable"
            value={setting.value?.command ?? ""}
            placeholder={variable ? "Set in the environment" : pattern?.command}
            disabled={setting.locked || variable !== undefined}
            onChange={(typed) => (needsCommand && !typed.trim()) || setCommand(typed)}
          />
        </SettingRow>
        <SignInRow runtime={runtime} />
        {pattern && (
          <SettingRow
            id="instance"
            label={id === kind ? "Another account" : "Configuration"}
            about={
              id === kind
                ? `Add a second ${label} with its own settings folder and sign-in.`
                : `Its ID on the command line is ${id}.`
            }
          >
            <Button
              onClick={() => overlay.set(<RuntimeDialog kind={pattern} editing={id === kind ? undefined : id} />)}
            >
              {id === kind ? "Add…" : "Edit…"}
            </Button>
            {id !== kind && <Button onClick={confirmRemoval}>Remove…</Button>}
          </SettingRow>
        )}
      </SettingsSection>
    </>
  );
}
