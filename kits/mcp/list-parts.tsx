// What the lists of servers and of skills have in common.
import { type ReactNode, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import { Dialog, Form, Select, Switch } from "tau/kit/widgets";
import type { Kind, Scope, Target } from "./protocol.ts";

export interface ListProps {
  readonly target: Target;
  readonly kind: Kind;
  readonly label: string;
  /** Only a trusted project can be added to. */
  readonly trusted: boolean;
}

export const SCOPE_LABELS: Record<Scope, string> = {
  user: "All projects",
  project: "This project",
  other: "Built in or managed",
};
/** Shows the new position at once, since an agent takes a second to save it. Give it `value` as its key. */
export function SavingSwitch({
  label,
  value,
  save,
}: {
  label: string;
  value: boolean;
  save: (on: boolean) => Promise<void>;
}): ReactNode {
  const { attempt } = useWorkbench();
  const [shown, setShown] = useState(value);
  const change = (on: boolean): void => {
    if (shown !== value) return;
    setShown(on);
    attempt(() =>
      save(on).catch((error: unknown) => {
        setShown(value);
        throw error;
      }),
    );
  };
  return <Switch label={label} value={shown} onChange={change} />;
}

interface AddDialogProps {
  readonly title: string;
  readonly target: Target;
  /** What to say about adding to the project. Without it, everything is added for every project. */
  readonly inProject?: string;
  readonly add: (where: Target, typed: (name: string) => string) => Promise<void>;
  readonly children: ReactNode;
}

/** A form that closes once `add` has succeeded, and otherwise stays open with the error. */
export function AddDialog({ title, target, inProject, add, children }: AddDialogProps): ReactNode {
  const [scope, setScope] = useState("user");
  const { user, project } = SCOPE_LABELS;
  const close = useWorkbench().overlay.close;
  const where = scope === "project" ? target : { runtime: target.runtime };
  return (
    <Dialog title={title}>
      <Form className="mcp-form" verb="Add" submit={(typed) => add(where, typed).then(close)}>
        {children}
        <div className="mcp-scope">
          <span className="grow">Available in</span>
          <Select
            label="Available in"
            value={scope}
            options={{ user, project }}
            disabled={!inProject}
            onChange={setScope}
          />
        </div>
        {scope === "project" && <p className="quiet">{inProject}</p>}
      </Form>
    </Dialog>
  );
}
