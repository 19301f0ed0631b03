import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { modelsOf } from "../../machines/protocol/models.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

export function NoModel({ problem }: { problem?: string }): ReactNode {
  const { peer } = useWorkbench();
  const check = async (): Promise<void> => {
    const { models } = await peer.ask(modelsOf("pi"), "refresh", { force: true });
    if (models.length === 0) toast("Pi still has no model to use.");
  };
  return (
    <Callout
      level="warning"
      icon={KeyRound}
      title="No model is set up yet"
      actions={<Button onClick={() => attempt(check)}>Check again</Button>}
    >
      <p>
        In Tau's folder, run <code>npm run pi</code> and enter <code>/login</code>. Or export a key such as{" "}
        <code>ANTHROPIC_API_KEY</code> and start Tau anew. To look around without one, run <code>npm run demo</code>.
      </p>
      {problem && <p>{problem}</p>}
    </Callout>
  );
}
