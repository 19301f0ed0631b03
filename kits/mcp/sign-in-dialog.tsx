import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { messageOf } from "tau/kit";
import { Spinner, useWorkbench } from "tau/kit/view";
import { Dialog, Failure, Field, Form } from "tau/kit/widgets";
import { setups, type Target } from "./protocol.ts";

/** Follows the agent's own sign-in. Closing the dialog ends it. */
export function SignInDialog({ target, name, done }: { target: Target; name: string; done: () => void }): ReactNode {
  const { toast, peer, overlay } = useWorkbench();
  const [attempt] = useState(() => crypto.randomUUID());
  const [page, setPage] = useState<URL | null>();
  const [address, setAddress] = useState("");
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
        <Failure title="The sign-in did not work" text={failure} />
      ) : page && /^https?:$/.test(page.protocol) ? (
        <Form
          className="mcp-form"
          submit={() => peer.ask(setups, "finish-sign-in", { attempt, address })}
          verb="Continue"
          look="plain"
          ready={address.trim() !== ""}
        >
          <p>Approve the access on the server's page. This dialog then closes.</p>
          <a className="button button-primary" href={page.href} target="_blank" rel="noreferrer">
            Open {page.host}
            <ExternalLink />
          </a>
          <Field
            label={
              <span className="quiet">
                On another device, you end up on a page that does not load. Paste its address here.
              </span>
            }
            placeholder="http://localhost:…"
            value={address}
            onChange={setAddress}
          />
        </Form>
      ) : (
        <output className="mcp-state">
          <Spinner /> Asking {name} for its sign-in page…
        </output>
      )}
    </Dialog>
  );
}
