import { type ReactNode, useState } from "react";
import { format, useActor, useWorkbench } from "tau/kit/view";
import { Dialog, Failure, Field, Form } from "tau/kit/widgets";
import { useSubmission } from "./api.ts";
import { workspace } from "./protocol.ts";

export default function CloneDialog(): ReactNode {
  const { peer, project, overlay, navigation } = useWorkbench();
  const { busy, problem, submit } = useSubmission();
  const [id] = useState(() => crypto.randomUUID());
  const [source, setSource] = useState("");
  const [parent, setParent] = useState(project.current?.replace(/\/[^/]*$/, "") || "~");
  const progress = useActor(workspace)?.clones[id];
  const clone = async (): Promise<string> => {
    const folder = await peer.ask(workspace, "clone", { id, source, parent: parent.trim() });
    navigation.openDraft(folder);
    return `${format.folderName(folder)} was cloned.`;
  };
  const cancel = (): void => {
    if (busy) peer.send(workspace, "cancel-clone", { id });
    overlay.close();
  };
  const field = { maxLength: 4000, readOnly: busy };
  return (
    <Dialog title="Clone a repository" onDismiss={cancel}>
      <Form submit={() => submit(clone)}>
        <Field label="Repository URL" {...field} value={source} onChange={setSource} />
        <Field label="Parent folder" {...field} value={parent} onChange={setParent} />
        <Failure title="Nothing was cloned" text={problem} />
        <Dialog.Actions verb="Clone" onCancel={cancel} disabled={source.trim() === ""} aria-disabled={busy}>
          <span className="quiet grow">{busy && (progress || "Connecting…")}</span>
        </Dialog.Actions>
      </Form>
    </Dialog>
  );
}
