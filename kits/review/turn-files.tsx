import { type ReactNode, useCallback, useState } from "react";
import { counted } from "tau/kit";
import { Button, MiddleTruncate, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { rewinding, type TurnFiles } from "../rewind/protocol.ts";
import { Counts } from "./head-rows.tsx";
import { openTurnDiff } from "./scope.ts";

const SHOWN_FILES = 5;

/** Rows come and go as the transcript scrolls. A finished turn does not change, so its row returns at full height. */
const loaded = new Map<string, TurnFiles[]>();

function useTurnFiles(thread: string, at: number): TurnFiles[] | undefined {
  const { peer, kits } = useWorkbench();
  const key = `${thread} ${at}`;
  const hasCheckpoints = useWatched(kits, (all) =>
    all.kits.some(({ manifest, status }) => `kit/${manifest.id}` === rewinding.path && status === "on"),
  );
  const load = useCallback(async () => {
    if (!hasCheckpoints || loaded.has(key)) return loaded.get(key);
    const files = await peer.ask(rewinding, "turn-files", { thread, at });
    if (files) loaded.set(key, files);
    return files;
  }, [peer, hasCheckpoints, key, thread, at]);
  return useLoaded(load).value ?? loaded.get(key);
}

function FileList({ thread, changed }: { thread: string; changed: TurnFiles }): ReactNode {
  const workbench = useWorkbench();
  const [showsAll, setShowsAll] = useState(false);
  const { total, files, repository } = changed;
  const where = repository === undefined ? "" : ` in ${repository}`;
  const shown = showsAll || total === SHOWN_FILES + 1 ? files : files.slice(0, SHOWN_FILES);
  return (
    <div className="turn-files" role="group" aria-label={`Changed files${where}`}>
      <Button
        look="ghost"
        className="caption"
        aria-label={`${counted(total, "file")} changed${where} in this turn`}
        onClick={() => openTurnDiff(workbench, thread, changed)}
      >
        {counted(total, "file")} changed{where}
      </Button>
      <ul>
        {shown.map(({ path, ...counts }) => (
          <li key={path}>
            <button type="button" className="hstack" onClick={() => openTurnDiff(workbench, thread, changed, path)}>
              <MiddleTruncate text={path} />
              <Counts {...counts} />
            </button>
          </li>
        ))}
      </ul>
      {shown.length < total && (
        <Button
          look="ghost"
          onClick={() => (files.length < total ? openTurnDiff(workbench, thread, changed) : setShowsAll(true))}
        >
          Show all {total.toLocaleString()}
        </Button>
      )}
    </div>
  );
}

/** The files that a finished turn changed, by repository. Each opens its diff in Review. */
export default function ChangedFiles({ thread, at }: { thread: string; at: number }): ReactNode {
  return useTurnFiles(thread, at)?.map((changed) => (
    <FileList key={changed.folder ?? ""} thread={thread} changed={changed} />
  ));
}
