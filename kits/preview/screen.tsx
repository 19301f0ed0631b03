import { type ReactNode, type RefObject, type SyntheticEvent, useCallback, useEffect, useRef, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import { PickerOverlay } from "tau/kit/widgets";
import LiveScreen from "./live-screen.tsx";
import { type ActionResult, type Input, MAX_TYPED_LENGTH, previewOf, type Size } from "./protocol.ts";

const COPY_WINDOW_MS = 5000;

interface ChoiceDialogProps {
  choices: NonNullable<ActionResult["choices"]>;
  choose: (index: number) => void;
}

/** Replaces a drop-down list of the page. */
function ChoiceDialog({ choices, choose }: ChoiceDialogProps): ReactNode {
  const [query, setQuery] = useState("");
  const { close } = useWorkbench().overlay;
  const offered = choices.flatMap(({ label, disabled }, index) =>
    disabled || !label.toLowerCase().includes(query.toLowerCase())
      ? []
      : { key: String(index), content: <span className="cut">{label}</span>, choose: () => (close(), choose(index)) },
  );
  return (
    <PickerOverlay
      title="Options on the page"
      label="Entries"
      placeholder="Choose an option"
      query={query}
      onQuery={setQuery}
      choices={offered}
      startOn={String(choices.findIndex(({ chosen }) => chosen))}
      empty="No option matches."
    />
  );
}

interface ScreenProps {
  thread: string;
  title: string;
  copies: number;
  keysRef: RefObject<HTMLTextAreaElement | null>;
  leave: () => void;
  /** Gets the size of the page in the picture, whenever that changes. */
  pictured: (size: Size) => void;
}

/** The live page, with its drop-down lists and its clipboard. */
export function Screen({ thread, title, copies, ...passed }: ScreenProps): ReactNode {
  const { attempt, peer, overlay, platform } = useWorkbench();
  const nextFrame = useCallback((seen?: string) => peer.ask(previewOf(thread), "frame", { seen }), [peer, thread]);
  const send = useCallback(
    (input: { batch: string; events: Input[] }) => peer.ask(previewOf(thread), "input", input),
    [peer, thread],
  );
  const heard = useCallback(
    ({ choices }: ActionResult, add: (event: Input) => void) => {
      if (choices) overlay.set(<ChoiceDialog choices={choices} choose={(index) => add({ type: "choose", index })} />);
    },
    [overlay],
  );

  // As in any browser, a page may write the clipboard only just after the user has clicked or typed in it.
  const usedAt = useRef(-Infinity);
  const copiesSeen = useRef(copies);
  const noteUse = ({ timeStamp }: SyntheticEvent): void => void (usedAt.current = timeStamp);
  useEffect(() => {
    const isNew = copies > copiesSeen.current;
    copiesSeen.current = copies;
    if (isNew && performance.now() - usedAt.current < COPY_WINDOW_MS)
      attempt(async () => platform.copy(await peer.ask(previewOf(thread), "copied", {})));
  }, [copies, peer, thread, platform, attempt]);

  return (
    <LiveScreen
      kind="page"
      label={`Picture of the page ${title}`}
      nextFrame={nextFrame}
      send={send}
      heard={heard}
      maxLength={MAX_TYPED_LENGTH}
      onUse={noteUse}
      {...passed}
    />
  );
}
