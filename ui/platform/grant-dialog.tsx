import { Check, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { claimsOf, FULL_TRUST } from "../../machines/kit/permissions.ts";
import { type KitInfo, kits } from "../../machines/protocol/kits.ts";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

/** Asks the user to allow a kit. The grant is for the version shown, and is refused if the kit has changed since. */
export function GrantDialog({
  kit: { manifest, origin, folder, project, approvalHash = "" },
}: {
  kit: KitInfo;
}): ReactNode {
  const { peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const claims = claimsOf(manifest);
  const isFull = claims.some(({ full }) => full);
  const allow = async (): Promise<void> => {
    close();
    const { status } = await peer.ask(kits, "grant", { id: manifest.id, approvalHash });
    if (status === "on") toast(`${manifest.name} is on.`);
  };
  return (
    <Dialog title={`Allow ${manifest.name}?`}>
      <p>{manifest.description}</p>
      <p className="quiet">
        {[manifest.id, manifest.version].filter(Boolean).join(" ")}, in {folder}
      </p>
      <ul className="dialog-list claims" aria-label="Permissions">
        {claims.map(({ text, full }) => (
          <li key={text} data-full={full || undefined}>
            {full ? <TriangleAlert /> : <Check />}
            {text}
          </li>
        ))}
      </ul>
      {isFull && <Callout level="warning" title="Full trust" text={FULL_TRUST} />}
      <p className="quiet">
        {origin === "linked"
          ? "You can edit its files freely. Tau asks again if it needs more permissions."
          : "Tau asks again if any of its files change."}
        {project !== undefined && " It only runs in this project."}
      </p>
      <Dialog.Actions
        cancel="Not now"
        verb={isFull ? "Allow with full trust" : "Allow"}
        look={isFull ? "danger" : "primary"}
        onClick={() => attempt(allow)}
      />
    </Dialog>
  );
}
