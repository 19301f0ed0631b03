import { type ReactNode, useEffect, useState } from "react";
import type * as z from "zod/mini";
import { addingRemoteHosts } from "../../machines/protocol/adding-remote-hosts.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { CodeSpans, Spinner } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";

export type AddHostRequest = z.infer<typeof addingRemoteHosts.protocol.messages.add.payload>;

/** Pairs with a remote host for as long as it is open. */
export function AddDialog({ request, added }: { request: AddHostRequest; added: () => void }): ReactNode {
  const { toast, whereabouts, overlay } = useWorkbench();
  const { home } = whereabouts;
  const { close } = useWorkbench().overlay;
  const [attempt, setAttempt] = useState<z.infer<typeof addingRemoteHosts.protocol.feed.state>[number]>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    const id = crypto.randomUUID();
    const watch = home.watch(addingRemoteHosts);
    let isOpen = true;
    const cancel = (): void => home.send(addingRemoteHosts, "cancel", { attempt: id });
    watch.subscribe(() => {
      const own = watch.current.status === "ready" && watch.current.state.find((other) => other.id === id);
      if (own) setAttempt(own);
    });
    home.ask(addingRemoteHosts, "add", request, id).then(
      ({ name }) => {
        if (isOpen) overlay.set(undefined);
        toast(`Added ${name}.`);
        added();
      },
      (error: unknown) => setFailure(messageOf(error)),
    );
    return () => {
      isOpen = false;
      watch.close();
      cancel();
    };
  }, [home, overlay, request, added, toast]);

  const { digits, unconfirmed, id = "" } = attempt ?? {};
  return (
    <Dialog title={failure === undefined ? "Add a machine" : "The machine was not added"}>
      <div className="machine-adding" role="status">
        {failure !== undefined ? (
          <p>
            <CodeSpans text={failure} />
          </p>
        ) : digits === undefined ? (
          <p className="quiet">
            <Spinner /> Connecting…
          </p>
        ) : (
          <>
            <p className="machine-digits">{`${digits.slice(0, 3)} ${digits.slice(3)}`}</p>
            <p>
              The other machine now shows a pairing request, in Tau or in <code>tau pair</code>. Allow it there
              {unconfirmed && " and confirm here,"} only if it shows the same digits.
            </p>
          </>
        )}
      </div>
      <div className="dialog-actions">
        <Button data-takes-focus onClick={close}>
          {failure === undefined ? "Cancel" : "Close"}
        </Button>
        {failure === undefined && unconfirmed && (
          <Button look="primary" onClick={() => home.send(addingRemoteHosts, "confirm", { attempt: id })}>
            The digits match
          </Button>
        )}
      </div>
    </Dialog>
  );
}
