import { type ReactNode, type SyntheticEvent, useState } from "react";
import { Button, format, useActor, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { useSubmission } from "./api.ts";
import { workspace } from "./protocol.ts";

export default function CloneDialog(): ReactNode {
  const { peer, project, overlay, navigation } = useWorkbench();
  const { close } = overlay;
  const { busy, problem, submit } = useSubmission();
  const [id] = useState(() => crypto.randomUUID());
  const [source, setSource] = useState("");
  const [parent, setParent] = useState(project.current?.replace(/\/[^/]*$/, "") || "~");
  const progress = useActor(workspace)?.clones[id];
  const start = (event: SyntheticEvent): void => {
    event.preventDefault();
    submit(async () => {
      const folder = await peer.ask(workspace, "clone", { id, source, parent: parent.trim() });
      navigation.openDraft(folder);
      return `${format.folderName(folder)} was cloned.`;
    });
  };
  const cancel = (): void => {
    if (busy) peer.send(workspace, "cancel-clone", { id });
    close();
  };
  const field = { className: "field", autoComplete: "off", spellCheck: false, maxLength: 4000, readOnly: busy };
  return (
    <Dialog title="Clone a repository" onDismiss={cancel}>
      <form className="workspace-form" onSubmit={start}>
        <label>
          Address
          <input {...field} value={source} onChange={({ target }) => setSource(target.value)} />
        </label>
        <label>
          Parent folder
          <input {...field} value={parent} onChange={({ target }) => setParent(target.value)} />
        </label>
        <Failure title="Nothing was cloned" text={problem} />
        <div className="dialog-actions">
          <span className="quiet grow">{busy && (progress || "Connecting…")}</span>
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" look="primary" disabled={source.trim() === ""} aria-disabled={busy}>
            Clone
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
