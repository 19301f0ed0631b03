import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Pairing } from "../../machines/client/link/pairing.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, Spinner } from "../primitives/feedback.tsx";
import { toast } from "../primitives/toasts.tsx";
import { Gate } from "../shell/gate.tsx";
import { Digits } from "./digits.tsx";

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
      <p>The host asks its owner now. Have them allow it only if it shows these same digits.</p>
      <Digits digits={digits} />
      <p className="pairing-wait hstack">
        <Spinner />
        {digits ? "Waiting for the owner…" : "Reaching the host…"}
      </p>
      <Button onClick={() => ended()}>Cancel</Button>
    </Gate>
  );
}

/** What a browser shows while it is not signed in, or has been opened by a pairing link. */
export default function PairingGate({ pairing, signedIn }: { pairing: Pairing; signedIn: boolean }): ReactNode {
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
      <Gate title="This browser is signed in already">
        <p>Pairing it anew replaces the access that it has with what the owner then chooses.</p>
        <div className="pills">
          <Button onClick={() => setAsked({ code: invitation })}>Pair anew</Button>
          <Button look="primary" onClick={() => ended()}>
            Go on to Tau
          </Button>
        </div>
      </Gate>
    );
  }
  return (
    <Gate title="This browser is not signed in">
      <div role="alert">{failure && <Callout level="error" title={failure} />}</div>
      <p>
        On the host's own machine, run <code>tau link</code> in a terminal, and open the link that it prints. A link
        works once.
      </p>
      <p>
        For another device, run <code>tau pair</code> there, or ask the owner from here.
      </p>
      <Button onClick={() => setAsked({})}>Ask to pair</Button>
    </Gate>
  );
}
