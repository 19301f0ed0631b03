import { type ReactNode, useState } from "react";
import { entryFrom, idFor } from "../../../machines/client/models/runtime-form.ts";
import type { RuntimeKind } from "../../../machines/protocol/host.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { useWatched } from "../../hooks.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { useWorkbench } from "../../workbench.ts";

/** Adds one more runtime of a kind, or edits one that was added. */
export function RuntimeDialog({ kind, editing }: { kind: RuntimeKind; editing?: string }): ReactNode {
  const { overlay, host, config, navigation } = useWorkbench();
  const { close } = overlay;
  const [error, setError] = useState<string>();
  const info = useWatched(host);
  const entries = config.host.get("runtimes") ?? {};
  const now = editing === undefined ? undefined : entries[editing];
  const save = async (form: FormData): Promise<void> => {
    const typed = (name: string): string => form.get(name) as string;
    const entry = entryFrom(kind, {
      label: typed("label"),
      command: typed("command"),
      args: typed("args"),
      env: typed("env"),
    });
    const taken = [...(info?.runtimes ?? []), ...(info?.runtimeKinds ?? [])].map(({ id }) => id);
    const id = editing ?? idFor(typed("label"), kind.id, [...taken, ...Object.keys(entries)]);
    await config.host.write("host", { key: "runtimes", entry: id }, entry);
    close();
    navigation.openRuntimeCard(id);
  };
  const variables = Object.entries(now?.env ?? {}).map(([name, value]) => `${name}=${value}`);
  const ownHome = kind.homeVariable ? `${kind.homeVariable}=~/.${kind.id}-second` : "";
  const plain = { className: "field", autoComplete: "off", spellCheck: false };
  return (
    <Dialog
      title={
        editing ? `Edit ${now?.label ?? editing}` : kind.command ? `Add another ${kind.label}` : `Add an ${kind.label}`
      }
    >
      <form
        className="runtime-form"
        onSubmit={(event) => {
          event.preventDefault();
          save(new FormData(event.currentTarget)).catch((refusal: unknown) => setError(messageOf(refusal)));
        }}
      >
        <label className="labelled">
          Name
          <input {...plain} name="label" maxLength={80} defaultValue={now?.label} />
        </label>
        <label className="labelled">
          Executable
          <input {...plain} name="command" placeholder={kind.command} defaultValue={now?.command} />
        </label>
        <label className="labelled">
          Arguments, one on each line
          <textarea {...plain} name="args" rows={2} defaultValue={(now?.args ?? kind.args).join("\n")} />
        </label>
        <label className="labelled">
          Variables, as NAME=value on each line
          <textarea {...plain} name="env" rows={2} defaultValue={now ? variables.join("\n") : ownHome} />
        </label>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
        <div className="dialog-actions">
          <Button onClick={close}>Cancel</Button>
          <Button look="primary" type="submit">
            {editing ? "Save" : "Add"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
