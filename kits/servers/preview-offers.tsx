import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { Button, format, useStore, useWorkbench } from "tau/kit/view";
import { isLoopbackName } from "../common/protocol.ts";
import type { PreviewPlace } from "../preview/api.ts";
import { showLog, startServer, useScripts } from "./actions.ts";
import { isLive, servers } from "./protocol.ts";
import { shared, useProcesses } from "./state.ts";
import { portOf, StateDot } from "./status.tsx";

const MAX_SCRIPTS_OFFERED = 3;

/** The thread's servers, above Preview's page. While none runs, it offers to run one. */
export default function PreviewOffers({ thread, cwd, url, open }: PreviewPlace): ReactNode {
  const workbench = useWorkbench();
  const own = useProcesses(thread, cwd);
  const { scripts } = useScripts(thread, cwd);
  const page = URL.parse(url ?? "");
  const port = page && isLoopbackName(page.hostname) ? Number(page.port) : 0;
  const serving = useStore(shared.current.all).find(({ ports }) => ports.includes(port));
  const isForeign = serving !== undefined && !own.includes(serving);
  const live = own.filter((info) => info.url !== undefined || (info.kind === "server" && isLive(info)));
  const runnable = live.length > 0 ? [] : scripts.filter(({ isServer }) => isServer).slice(0, MAX_SCRIPTS_OFFERED);
  const isOnlyOneShown = live.length === 1 && live[0] === serving;
  if (!isForeign && (isOnlyOneShown || live.length + runnable.length === 0)) return null;

  const openOnceUp = async (id: string): Promise<void> => {
    const info = await workbench.peer.ask(servers, "await-start", { id });
    if (info.url) await open(info.url);
    else if (workbench.route.current.id === thread) showLog(workbench, id);
  };
  return (
    <div className="server-offers hstack" role="group" aria-label="This thread's servers">
      {live.map((info) => (
        <Button
          key={info.id}
          look="pill"
          className="server-button"
          aria-current={info === serving}
          data-tooltip={info.url}
          onClick={() => workbench.attempt(() => (info.url ? open(info.url) : openOnceUp(info.id)))}
        >
          <StateDot state={info.state} />
          <span className="for-readers">Open </span>
          <span className="cut">{info.name}</span>
          <span className="server-port">{portOf(info)}</span>
        </Button>
      ))}
      {runnable.map(({ name, body, command }) => (
        <Button
          key={name}
          look="pill"
          icon={Play}
          data-tooltip={body ?? command}
          onClick={() => workbench.attempt(async () => openOnceUp(await startServer(workbench, cwd, name)))}
        >
          Run and open {name}
        </Button>
      ))}
      {isForeign && (
        <output className="server-foreign">
          This page comes from the server in {format.folderName(serving.cwd)}, not from this thread's folder.
        </output>
      )}
    </div>
  );
}
