import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { messageOf } from "tau/kit";
import { Button, Callout, Spinner, useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { PLAIN_FIELD } from "./list-parts.tsx";
import { setups, type Target } from "./protocol.ts";

/** Follows the agent's own sign-in. Closing the dialog ends it. */
export function SignInDialog({ target, name, done }: { target: Target; name: string; done: () => void }): ReactNode {
  const { toast, peer, overlay } = useWorkbench();
  const close = useWorkbench().overlay.close;
  const [attempt] = useState(() => crypto.randomUUID());
  const [page, setPage] = useState<URL | null>();
  const [address, setAddress] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    let isOpen = true;
    const signIn = async (): Promise<void> => {
      setPage(URL.parse((await peer.ask(setups, "start-sign-in", { ...target, name, attempt })) ?? ""));
      await peer.ask(setups, "await-sign-in", { attempt });
      if (isOpen) overlay.set(undefined);
      toast(`Signed in to ${name}.`);
      done();
    };
    signIn().catch((error: unknown) => setFailure(messageOf(error)));
    return () => {
      isOpen = false;
      peer.send(setups, "close-sign-in", { attempt });
    };
  }, [peer, overlay, target, name, attempt, done, toast]);

  return (
    <Dialog title={`Sign in to ${name}`}>
      {failure !== undefined ? (
        <div role="alert">
          <Callout level="error" title="The sign-in did not work">
            <p>{failure}</p>
          </Callout>
        </div>
      ) : page && /^https?:$/.test(page.protocol) ? (
        <form
          className="mcp-form"
          onSubmit={(event) => {
            event.preventDefault();
            peer
              .ask(setups, "finish-sign-in", { attempt, address })
              .catch((error: unknown) => setRefusal(messageOf(error)));
          }}
        >
          <p>Approve the access on the server's page. This dialog then closes.</p>
          <a className="button button-primary" href={page.href} target="_blank" rel="noreferrer">
            Open {page.host}
            <ExternalLink />
          </a>
          <label className="labelled">
            <span className="quiet">
              On another device, you end up on a page that does not load. Paste its address here.
            </span>
            <input
              {...PLAIN_FIELD}
              placeholder="http://localhost:…"
              value={address}
              onChange={({ target: field }) => setAddress(field.value)}
            />
          </label>
          {refusal && (
            <p className="field-error" role="alert">
              {refusal}
            </p>
          )}
          <div className="dialog-actions">
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" disabled={address.trim() === ""}>
              Continue
            </Button>
          </div>
        </form>
      ) : (
        <output className="mcp-state">
          <Spinner /> Asking {name} for its sign-in page…
        </output>
      )}
    </Dialog>
  );
}
