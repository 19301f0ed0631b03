import type { ReactNode } from "react";
import { entryFrom, idFor } from "../../../machines/client/models/runtime-form.ts";
import type { RuntimeKind } from "../../../machines/protocol/host.ts";
import { useWatched } from "../../hooks.ts";
import { Dialog } from "../../primitives/dialog.tsx";
import { Field, Form } from "../../primitives/form.tsx";
import { useWorkbench } from "../../workbench.ts";

/** Adds one more runtime of a kind, or edits one that was added. */
export function RuntimeDialog({ kind, editing }: { kind: RuntimeKind; editing?: string }): ReactNode {
  const { overlay, host, config, navigation } = useWorkbench();
  const info = useWatched(host);
  const entries = config.host.get("runtimes") ?? {};
  const now = editing === undefined ? undefined : entries[editing];
  const save = async (typed: (name: string) => string): Promise<void> => {
    const entry = entryFrom(kind, {
      label: typed("label"),
      command: typed("command"),
      args: typed("args"),
      env: typed("env"),
    });
    const taken = [...(info?.runtimes ?? []), ...(info?.runtimeKinds ?? [])].map(({ id }) => id);
    const id = editing ?? idFor(typed("label"), kind.id, [...taken, ...Object.keys(entries)]);
    await config.host.write("host", { key: "runtimes", entry: id }, entry);
    overlay.close();
    navigation.openRuntimeCard(id);
  };
  const variables = Object.entries(now?.env ?? {}).map(([name, value]) => `${name}=${value}`);
  const ownHome = kind.homeVariable ? `${kind.homeVariable}=~/.${kind.id}-second` : "";
  return (
    <Dialog
      title={
        editing ? `Edit ${now?.label ?? editing}` : kind.command ? `Add another ${kind.label}` : `Add an ${kind.label}`
      }
    >
      <Form className="runtime-form" verb={editing ? "Save" : "Add"} submit={save}>
        {!editing && !kind.command && (
          <p className="quiet">Tau can run any program that speaks the Agent Client Protocol (ACP).</p>
        )}
        <Field label="Name" name="label" maxLength={80} defaultValue={now?.label} />
        <Field label="Executable" name="command" placeholder={kind.command} defaultValue={now?.command} />
        <Field
          label="Arguments, one per line"
          name="args"
          rows={2}
          defaultValue={(now?.args ?? kind.args).join("\n")}
        />
        <Field
          label="Environment variables, one NAME=value per line"
          name="env"
          rows={2}
          defaultValue={now ? variables.join("\n") : ownHome}
        />
      </Form>
    </Dialog>
  );
}
