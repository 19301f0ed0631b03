import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Pairing } from "../../machines/client/link/pairing.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, Spinner } from "../primitives/feedback.tsx";
import { toast } from "../primitives/toasts.tsx";
import { Gate } from "../shell/gate.tsx";
import { isLoopback } from "../shell/no-connection.tsx";
import { useWorkbench } from "../workbench.ts";
import { Digits } from "./digits.tsx";

const TITLES = {
  new: "This browser is not signed in",
  owner: "This browser has been signed out",
  paired: "This device is no longer paired",
};

interface AskingProps {
  pairing: Pairing;
  code: string | undefined;
  ended: (failure?: string) => void;
}

function Asking({ pairing, code, ended }: AskingProps): ReactNode {
  const [digits, showDigits] = useState<string>();
  const failed = useEffectEvent(ended);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    pairing.ask({ code, showDigits, signal }).then(
      () => pairing.invitation.set(undefined),
      (error: unknown) => signal.aborted || failed(messageOf(error)),
    );
    return () => leaving.abort();
  }, [pairing, code]);
  return (
    <Gate title="Pair this device">
      <p>Allow this device on the computer that runs Tau, but only if it shows the same digits.</p>
      <Digits digits={digits} />
      <p className="pairing-wait hstack">
        <Spinner />
        {digits ? "Waiting for approval…" : "Connecting…"}
      </p>
      <Button onClick={() => ended()}>Cancel</Button>
    </Gate>
  );
}

/** What a browser shows while it is not signed in, or has been opened by a pairing link. */
export default function PairingGate({ pairing, signedIn }: { pairing: Pairing; signedIn: boolean }): ReactNode {
  const { app } = useWorkbench().platform;
  const invitation = useStore(pairing.invitation);
  const [asked, setAsked] = useState<{ code?: string }>();
  const [failure, setFailure] = useState<string>();
  // Kept here, so that the request stays on screen between its grant and the welcome.
  if (invitation !== undefined && !signedIn && asked?.code !== invitation) setAsked({ code: invitation });
  const ended = (why?: string): void => {
    pairing.invitation.set(undefined);
    setAsked(undefined);
    setFailure(why);
    if (why && signedIn) toast(why, { level: "error" });
  };
  if (asked) return <Asking key={asked.code} pairing={pairing} code={asked.code} ended={ended} />;
  if (signedIn) {
    return (
      <Gate title="This browser is already signed in">
        <p>If you pair it again, it gets the access that is chosen then, in place of its current access.</p>
        <div className="pills">
          <Button onClick={() => setAsked({ code: invitation })}>Pair again</Button>
          <Button look="primary" onClick={() => ended()}>
            Continue to Tau
          </Button>
        </div>
      </Gate>
    );
  }
  const lastAccess = pairing.lastAccess();
  return (
    <Gate title={TITLES[lastAccess ?? "new"]}>
      <div role="alert">{failure && <Callout level="error" title={failure} />}</div>
      {lastAccess && <p>Its access was revoked or has expired. Your drafts are still saved on this device.</p>}
      {isLoopback() ? (
        <>
          <p>
            Run <code>tau link</code> in a terminal and open the link that it prints. Each link works once.
          </p>
          <Button onClick={() => setAsked({})}>Ask to pair</Button>
          <p className="gate-note">Pair instead if you reach Tau through a tunnel from another computer.</p>
        </>
      ) : (
        <>
          <p>Ask to pair, then allow the request on the computer that runs Tau.</p>
          <Button look="primary" onClick={() => setAsked({})}>
            Ask to pair
          </Button>
          {!app && (
            <p className="gate-note">
              If this is that computer, run <code>tau link</code> in a terminal instead.
            </p>
          )}
        </>
      )}
    </Gate>
  );
}
