import { type ReactNode, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import { Field } from "tau/kit/widgets";
import { AddDialog, type ListProps } from "./list-parts.tsx";
import { type Kind, setups, type Target } from "./protocol.ts";
import { isAddress, serverFrom } from "./server-form.ts";

const IN_PROJECT: Partial<Record<Kind, string>> = {
  pi: "It goes into the project's .pi/mcp.json. If you commit that file, write a secret as ${VARIABLE}.",
  gemini: "It goes into the project's .gemini/settings.json. If you commit that file, write a secret as ${VARIABLE}.",
  opencode: "It goes into the project's opencode.json. If you commit that file, write a secret as {env:VARIABLE}.",
  "claude-code": "It is added for you alone, and not to the project's files.",
};

export function ServerDialog({ target, kind, label, trusted, added }: ListProps & { added: () => void }): ReactNode {
  const { peer } = useWorkbench();
  const [start, setStart] = useState("");
  const add = async (where: Target, typed: (name: string) => string): Promise<void> => {
    await peer.ask(setups, "add-server", {
      ...where,
      name: typed("name"),
      server: serverFrom(start, typed("values")),
    });
    added();
  };
  return (
    <AddDialog
      title={`Add an MCP server to ${label}`}
      target={target}
      inProject={trusted ? IN_PROJECT[kind] : undefined}
      add={add}
    >
      <Field label="Name" name="name" maxLength={64} placeholder="docs" />
      <Field
        label="Command or address"
        placeholder="npx -y some-server, or https://…"
        value={start}
        onChange={setStart}
      />
      <Field
        label={
          isAddress(start) ? "Headers, one Name: value per line" : "Environment variables, one NAME=value per line"
        }
        name="values"
        rows={3}
        placeholder="Optional"
        data-code
      />
    </AddDialog>
  );
}
