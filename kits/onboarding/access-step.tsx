import { type ReactNode, useEffect, useRef } from "react";
import { format, useLoaded, useWorkbench } from "tau/kit/view";
import { useSetting } from "tau/kit/widgets";
import { type AccessLevel, LEVEL_DETAILS } from "../access/protocol.ts";
import { CodeSpans, type ComposerState } from "../common/api.ts";
import { sandbox } from "../sandbox/protocol.ts";
import { Choices } from "./choices.tsx";

const OFFERED: readonly AccessLevel[] = ["sandbox", "ask", "edits", "default"];

/** Makes the sandbox the default level, if it works here and the user has not set a default. */
export function PreselectSandbox(): ReactNode {
  const { set, reset, locked } = useSetting<AccessLevel>("access.default");
  const { value: status } = useLoaded(sandbox, "status", {});
  const isDue = !locked && !reset && status !== undefined && status.problem === undefined;
  const hasPreselected = useRef(false);
  useEffect(() => {
    if (!isDue || hasPreselected.current) return;
    hasPreselected.current = true;
    set("sandbox");
  }, [isDue, set]);
  return null;
}

export function AccessStep({ composer: { id } }: { composer: ComposerState }): ReactNode {
  const { drafts } = useWorkbench();
  const { value: access = "default", set, locked } = useSetting<AccessLevel>("access.default");
  const { value: status, error } = useLoaded(sandbox, "status", {});
  const problem = status?.problem ?? error;
  const choices = [...new Set([...OFFERED, access])].map((level) => ({
    value: level,
    name: format.ACCESS_LABELS[level],
    about: LEVEL_DETAILS[level],
    tag: level === (problem ? "ask" : status && "sandbox") ? "Recommended" : undefined,
    disabled: locked || (level === "sandbox" && problem !== undefined),
  }));
  const choose = (level: AccessLevel): void => {
    set(level);
    drafts.change(id, { access: undefined });
  };
  return (
    <>
      <p>This decides what agents may do without asking. You can change it for any thread.</p>
      <Choices label="Access level" choices={choices} chosen={access} choose={choose} />
      {problem && (
        <p className="caption">
          <CodeSpans text={problem} />
        </p>
      )}
    </>
  );
}
