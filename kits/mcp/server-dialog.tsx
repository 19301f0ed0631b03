import { type ReactNode, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import { AddDialog, type ListProps, PLAIN_FIELD } from "./list-parts.tsx";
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
      <label className="labelled">
        Name
        <input {...PLAIN_FIELD} name="name" maxLength={64} placeholder="docs" />
      </label>
      <label className="labelled">
        Command or address
        <input
          {...PLAIN_FIELD}
          placeholder="npx -y some-server, or https://…"
          value={start}
          onChange={({ target: field }) => setStart(field.value)}
        />
      </label>
      <label className="labelled">
        {isAddress(start) ? "Headers, as Name: value on each line" : "Variables, as NAME=value on each line"}
        <textarea {...PLAIN_FIELD} name="values" rows={3} placeholder="Optional" data-code />
      </label>
    </AddDialog>
  );
}
