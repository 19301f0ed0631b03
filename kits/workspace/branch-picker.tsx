import { Cloud, GitBranch, GitBranchPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ranked, reviseWork, useLoaded, useWorkbench } from "tau/kit/view";
import { PickerOverlay } from "tau/kit/widgets";
import { workspace } from "./protocol.ts";

interface BranchPickerProps {
  cwd: string;
  anchor?: Element;
  /** Takes the choice, in place of a switch to it. */
  pickBase?: (base: string) => void;
}

export default function BranchPicker({ cwd, anchor, pickBase }: BranchPickerProps): ReactNode {
  const { peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const [query, setQuery] = useState("");
  const { value = [], error, loading } = useLoaded(workspace, "branches", { cwd });
  const choice = (
    branch: string,
    kind: "local" | "remote" | "new",
    content: ReactNode,
  ): Parameters<typeof PickerOverlay>[0]["choices"][number] => ({
    key: `${kind} ${branch}`,
    content,
    async choose() {
      close();
      if (pickBase) pickBase(branch);
      else await peer.ask(workspace, "switch", { cwd, branch, kind }).then(reviseWork);
    },
  });

  const locals = new Set(value.filter(({ remote }) => !remote).map(({ name }) => name));
  const offered = value
    .filter(({ name, remote }) => pickBase !== undefined || !remote || !locals.has(name.replace(/^[^/]+\//, "")))
    .map((branch) => ({ ...branch, label: branch.name }));
  const choices = ranked(offered, query).map(({ name, remote, elsewhere }) =>
    choice(
      name,
      remote ? "remote" : "local",
      <>
        {remote ? <Cloud /> : <GitBranch />}
        <span className="cut grow">{name}</span>
        {elsewhere && !pickBase && <span className="quiet">checked out elsewhere</span>}
      </>,
    ),
  );
  const typed = query.trim();
  if (typed !== "" && !error && value.every(({ name }) => name !== typed)) {
    const content = (
      <>
        <GitBranchPlus />
        <span className="cut grow">
          {pickBase ? `Start from the tag or commit ${typed}` : `Create the branch ${typed}`}
        </span>
      </>
    );
    choices.push(choice(typed, "new", content));
  }

  const title = pickBase ? "Base of the worktree" : "Switch branch";
  return (
    <PickerOverlay
      title={title}
      anchor={anchor}

      placeholder={pickBase ? "Search branches" : "Search branches, or name a new one"}
      query={query}
      onQuery={setQuery}
      choices={choices}
      stale={loading}
      empty={error ?? (loading ? "Reading the branches…" : "There are no branches yet.")}
      footer={
        pickBase ? "Uncommitted changes stay in the checkout." : "Uncommitted changes move with you to the branch."
      }
    />
  );
}
