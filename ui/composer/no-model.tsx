import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Catalog } from "../../machines/protocol/models.ts";
import { remedyFor } from "../models/use-offerings.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";

export function NoModel({ runtime, catalog }: { runtime: string; catalog: Catalog }): ReactNode {
  const { navigation } = useWorkbench();
  const { program, problem = "" } = catalog;
  if (program)
    return (
      <Callout
        level="warning"
        icon={KeyRound}
        title="This agent is not set up yet"
        actions={<Button onClick={() => navigation.openRuntimeCard(runtime)}>{remedyFor(catalog)}</Button>}
        text={problem}
      />
    );
  return (
    <Callout
      level="warning"
      icon={KeyRound}
      title="No model is set up yet"
      actions={<Button onClick={() => navigation.openSettings("providers", "add")}>Add a provider…</Button>}
    >
      <p>
        Sign in to a provider, enter an API key, or add a local model server. To try Tau without a model, run{" "}
        <code>npm run demo</code>.
      </p>
      {problem && (
        <p>
          <CodeSpans text={problem} />
        </p>
      )}
    </Callout>
  );
}
