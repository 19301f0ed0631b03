import type { ReactNode } from "react";
import { required } from "../../machines/effects.ts";
import { counted } from "../../machines/words.ts";
import { Button } from "../primitives/button.tsx";
import { Gate } from "../shell/gate.tsx";
import type { ScreenProps } from "./parts.tsx";

/** It shows what would be deleted, because a host that cannot be reached has no other screen that does. */
export function RemoveHost({ snapshot, send, unsentFor }: ScreenProps): ReactNode {
  const { id, name } = required(snapshot.context.host);
  const { prompts, drafts } = unsentFor(id);
  const lost = [
    prompts.length > 0 && counted(prompts.length, "unsent prompt"),
    drafts.length > 0 && counted(drafts.length, "draft"),
  ].filter(Boolean);
  return (
    <Gate title={`Remove ${name}?`}>
      {lost.length > 0 && (
        <>
          <p>This deletes {lost.join(" and ")} from this device. Copy what you want to keep.</p>
          <textarea
            className="host-unsent"
            aria-label="Text that will be deleted"
            readOnly
            rows={4}
            value={[...prompts, ...drafts].join("\n\n")}
          />
        </>
      )}
      <p>Its threads stay on the computer. To end this device's access, revoke it there in Settings → Connections.</p>
      <Button look="danger" onClick={() => send({ type: "confirm" })}>
        Remove
      </Button>
      <Button onClick={() => send({ type: "back" })}>Cancel</Button>
    </Gate>
  );
}
