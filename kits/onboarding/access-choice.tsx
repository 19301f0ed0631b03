import { type ReactNode, useCallback, useEffect, useRef } from "react";
import type { AccessLevel } from "tau/kit";
import { CodeSpans, format, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { Select, useSetting } from "tau/kit/widgets";
import { LEVEL_DETAILS } from "../access/protocol.ts";
import { sandbox } from "../sandbox/protocol.ts";

/** On a host with no thread and no default level yet, `preselects` makes the sandbox the default, if it works there. */
export function AccessChoice({ preselects }: { preselects: boolean }): ReactNode {
  const { peer, list } = useWorkbench();
  const { value: access = "default", set, reset, locked } = useSetting<AccessLevel>("access.default");
  const isNewHost = useWatched(list, ({ rows }) => rows.length === 0) === true;
  const { value: status } = useLoaded(useCallback(() => peer.ask(sandbox, "status", {}), [peer]));
  const isDue = preselects && isNewHost && !locked && !reset && status !== undefined && status.problem === undefined;
  const hasPreselected = useRef(false);
  useEffect(() => {
    if (!isDue || hasPreselected.current) return;
    hasPreselected.current = true;
    set("sandbox");
  }, [isDue, set]);
  return (
    <ul aria-label="Access">
      <li>
        <div className="grow">
          <p>New threads</p>
          <p className="quiet">{LEVEL_DETAILS[access]}</p>
          {status?.problem && (
            <p className="quiet">
              <CodeSpans text={status.problem} />
            </p>
          )}
        </div>
        <Select
          label="Access of new threads"
          value={access}
          options={format.ACCESS_LABELS}
          disabled={locked}
          onChange={(to) => set(to as AccessLevel)}
        />
      </li>
    </ul>
  );
}
