import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Button, format, useRuntimes, useWorkbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";

const EXAMPLES = [
  "Explain how this project is organised.",
  "Run the tests and fix any failures.",
  "Review the latest commit for bugs.",
];

export function PromptStep({ composer: { id, cwd, runtime, catalog, draft } }: { composer: ComposerState }): ReactNode {
  const { drafts, composers } = useWorkbench();
  const agent = useRuntimes().find((entry) => entry.id === runtime)?.label ?? runtime;
  // An example replaces another example, but never the user's own text.
  const typed = EXAMPLES.includes(draft.text) ? "" : draft.text;
  const insert = (example: string): void => {
    drafts.change(id, { text: typed.trim() === "" ? example : `${typed}\n\n${example}` });
    composers.focus();
  };
  const lacking = catalog?.models.length === 0 ? "connect a model" : cwd === undefined && "choose a project";
  return (
    <>
      <p>
        {lacking
          ? `Before you can send a prompt, go back and ${lacking}.`
          : `${agent} will work in ${format.folderName(cwd ?? "")}. Type a task in the box below, or start from an example.`}
      </p>
      <div className="onboarding-examples stack">
        {EXAMPLES.map((example) => (
          <Button key={example} icon={MessageSquare} onClick={() => insert(example)}>
            <span className="cut">{example}</span>
          </Button>
        ))}
      </div>
    </>
  );
}
