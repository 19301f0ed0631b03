import { CircleAlert, Globe } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { messageOf, Refusal } from "tau/kit";
import { Button, Empty, Region, Skeleton, Spinner, useActor, useWorkbench } from "tau/kit/view";
import { useInSight } from "tau/kit/widgets";
import type { StageOwner } from "../common/api.ts";
import { abovePreview } from "./api.ts";
import { Bar } from "./bar.tsx";
import { ConsolePane } from "./console-pane.tsx";
import { DownloadNote } from "./download-note.tsx";
import { PageDialog } from "./page-dialog.tsx";
import { PageRequest } from "./page-request.tsx";
import "./panel.css";
import { Picker } from "./picker.tsx";
import { MAX_SIDE, MIN_SIDE, previewOf, type Size, type Status } from "./protocol.ts";
import { Screen } from "./screen.tsx";
import { ShrunkNote } from "./shrunk-note.tsx";

const RESIZE_PAUSE_MS = 120;

function sizeOf(room: HTMLElement | null): Size {
  const side = (pixels = 0): number => Math.min(MAX_SIDE, Math.max(MIN_SIDE, pixels));
  return { width: side(room?.clientWidth), height: side(room?.clientHeight), fits: true };
}

function NoPage({ status: { phase, url, problem }, again }: { status: Status; again: () => void }): ReactNode {
  if (phase === "opening")
    return (
      <output className="preview-opening hstack">
        <Spinner /> Starting the browser
      </output>
    );
  if (url === undefined && problem === undefined)
    return (
      <Empty icon={Globe} title="No page is open">
        <p>Enter a URL or the path of a project file. The agent can see and use the same page.</p>
      </Empty>
    );
  return (
    <Empty icon={problem ? CircleAlert : Globe} title={problem ? "The page cannot be shown" : "The page is closed"}>
      <p>{problem ?? "Pages close automatically when they are not used for a while."}</p>
      <Button onClick={again}>{problem ? "Try again" : "Open it again"}</Button>
    </Empty>
  );
}

function Preview({ thread, cwd, status }: StageOwner & { status: Status }): ReactNode {
  const { logged, attempt, peer } = useWorkbench();
  const roomRef = useRef<HTMLDivElement>(null);
  const addressRef = useRef<HTMLInputElement>(null);
  const keysRef = useRef<HTMLTextAreaElement>(null);
  const [showsConsole, setShowsConsole] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const [isPicking, setPicking] = useState(false);
  // The status can tell of a new size before or after the picture has it, and the user points at the picture.
  const [pictured, setPictured] = useState<Size>();
  const isOpen = status.phase === "open";
  if (isPicking && !isOpen) setPicking(false);
  const endPicking = (): void => {
    setPicking(false);
    // The focus would be lost with the picker. In the page, it would bring up a phone's keyboard.
    roomRef.current?.closest(".preview")?.querySelector<HTMLElement>(".preview-pick")?.focus();
  };

  const shouldFit = useInSight() && status.size?.fits === true;
  useEffect(() => {
    const room = roomRef.current;
    if (!room || !shouldFit) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const fit = (): void =>
      void peer
        .ask(previewOf(thread), "fit", { size: sizeOf(room) })
        .catch(Refusal.ignore("not-found"))
        .catch(logged("The preview could not be fitted to its panel"));
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(fit, RESIZE_PAUSE_MS);
    });
    observer.observe(room);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [peer, thread, shouldFit, logged]);

  const open = (address: string): Promise<boolean> => {
    setRefusal(undefined);
    return peer.ask(previewOf(thread), "open", { cwd, address, size: sizeOf(roomRef.current) }).then(
      () => true,
      (error: unknown) => (setRefusal(messageOf(error)), false),
    );
  };
  return (
    <div className="preview vstack">
      <Bar
        thread={thread}
        status={status}
        addressRef={addressRef}
        open={open}
        fitting={() => sizeOf(roomRef.current)}
        showKeyboard={() => keysRef.current?.focus()}
        isPicking={isPicking}
        togglePicking={() => setPicking(!isPicking)}
        showsConsole={showsConsole}
        toggleConsole={() => setShowsConsole(!showsConsole)}
      />
      <Region slot={abovePreview} props={{ thread, cwd, url: isOpen ? status.url : undefined, open }} />
      {refusal !== undefined && (
        <div className="preview-note hstack" data-level="error">
          <p role="alert">{refusal}</p>
          <Button look="ghost" onClick={() => (addressRef.current?.focus(), setRefusal(undefined))}>
            Dismiss
          </Button>
        </div>
      )}
      {status.isPopUp && (
        <div className="preview-note hstack">
          <p>The page has opened this pop-up.</p>
          <Button look="ghost" onClick={() => attempt(() => peer.ask(previewOf(thread), "close", {}))}>
            Close the pop-up
          </Button>
        </div>
      )}
      {status.downloads?.map((row) => (
        <DownloadNote key={row.id} thread={thread} {...row} />
      ))}
      <div ref={roomRef} className="preview-room">
        {isOpen && status.problem === undefined ? (
          <Screen
            thread={thread}
            title={status.title ?? ""}
            copies={status.copies ?? 0}
            keysRef={keysRef}
            pictured={setPictured}
            leave={() => addressRef.current?.focus()}
          />
        ) : (
          <NoPage status={status} again={() => void open(status.url ?? "")} />
        )}
        {status.size && !status.size.fits && status.problem === undefined && (
          <ShrunkNote
            size={status.size}
            roomRef={roomRef}
            fit={() => attempt(() => peer.ask(previewOf(thread), "resize", { size: sizeOf(roomRef.current) }))}
          />
        )}
        {isPicking && pictured && <Picker thread={thread} size={pictured} roomRef={roomRef} end={endPicking} />}
        {status.request && !status.dialog && (
          <PageRequest key={status.request.id} thread={thread} keysRef={keysRef} {...status.request} />
        )}
        {status.dialog && (
          <PageDialog key={status.dialog.message} thread={thread} keysRef={keysRef} {...status.dialog} />
        )}
      </div>
      {isOpen && showsConsole && <ConsolePane thread={thread} logged={status.logged ?? 0} />}
    </div>
  );
}

export default function PreviewPanel(owner: StageOwner): ReactNode {
  const status = useActor(previewOf(owner.thread));
  return status ? (
    <Preview key={owner.thread} {...owner} status={status} />
  ) : (
    <Skeleton label="Loading Preview" lines={1} />
  );
}
