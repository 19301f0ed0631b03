import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { threadAt, threads } from "tau/kit";
import { Button, Callout, format, useActor, useLoaded, useWorkbench } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import { chainOptions, STATUS } from "./protocol.ts";
import "./waiting.css";

function Actions({ info: { id, blocked } }: { info: ThreadInfo }): ReactNode {
  const { peer, composers, attempt } = useWorkbench();
  if (!blocked) return null;
  return (
    <>
      <Button needs="write" onClick={() => attempt(() => composers.sendNow(id, blocked.prompt))}>
        Start without them
      </Button>
      <Button needs="write" onClick={() => attempt(() => peer.ask(threadAt(id), "stop", {}))}>
        Stop
      </Button>
    </>
  );
}

export function InboxActions({ thread }: { thread: string }): ReactNode {
  const info = useActor(threadAt(thread))?.info;
  return info && <Actions info={info} />;
}

/** Says what a thread's next prompt waits for. */
export default function Waiting({ info }: { info: ThreadInfo }): ReactNode {
  const { views, navigation } = useWorkbench();
  const prompt = views.view(info.id)?.queue.find(({ id }) => id === info.blocked?.prompt);
  const ids = chainOptions.safeParse(prompt?.blocked?.options).data?.after.map(({ id }) => id) ?? [];
  const { value: rows = [] } = useLoaded(threads, "rows", { ids });
  const status = info.statuses?.[STATUS];
  const hasFailed = status?.state === "failed";
  return (
    <Callout
      level={hasFailed ? "warning" : "info"}
      icon={Link2}
      title={hasFailed ? "This prompt cannot start yet" : "This prompt starts once these threads have succeeded"}
      text={hasFailed ? status.detail : undefined}
      actions={<Actions info={info} />}
    >
      <div className="chain-threads hstack">
        {rows.map(({ id, title }) => (
          <Button key={id} look="pill" onClick={() => navigation.openThread(id)}>
            <span className="cut">{format.title(title)}</span>
          </Button>
        ))}
      </div>
    </Callout>
  );
}
