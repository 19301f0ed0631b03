import {
  ArrowLeft,
  ArrowRight,
  Ellipsis,
  Keyboard,
  Maximize,
  Monitor,
  RotateCw,
  Smartphone,
  SquareChevronRight,
  SquareDashedMousePointer,
  Tablet,
} from "lucide-react";
import { type ReactNode, type RefObject, useState } from "react";
import { counted } from "tau/kit";
import { Button, Menu, Spinner, useWorkbench } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import { previewOf, type Size, SIZES, type Status } from "./protocol.ts";

const PRESETS = [
  { name: "Phone", icon: Smartphone, size: SIZES.phone },
  { name: "Tablet", icon: Tablet, size: SIZES.tablet },
  { name: "Desktop", icon: Monitor, size: SIZES.desktop },
];

interface BarProps {
  thread: string;
  status: Status;
  addressRef: RefObject<HTMLInputElement | null>;
  open: (address: string) => Promise<boolean>;
  fitting: () => Size;
  showKeyboard: () => void;
  isPicking: boolean;
  togglePicking: () => void;
  showsConsole: boolean;
  toggleConsole: () => void;
}

export function Bar({ thread, status, addressRef, open, fitting, ...panel }: BarProps): ReactNode {
  const { attempt, peer } = useWorkbench();
  const [edited, setEdited] = useState<string>();
  const preview = previewOf(thread);
  const { size, errors = 0 } = status;
  const isOpen = status.phase === "open";
  const go = (to: "back" | "forward" | "reload"): void => attempt(() => peer.ask(preview, "go", { to }));
  const resize = (next: Size): Promise<void> => peer.ask(preview, "resize", { size: next });
  const preset = size?.fits ? undefined : PRESETS.find((found) => found.size.width === size?.width);
  const sizes = (): MenuEntry[] => [
    { label: "Fit the panel", checked: size?.fits === true, run: () => resize(fitting()) },
    ...PRESETS.map((found) => ({
      label: found.name,
      hint: `${found.size.width} × ${found.size.height}`,
      checked: found === preset,
      run: () => resize(found.size),
    })),
  ];
  const options = (): MenuEntry[] => [
    { label: "Close the page", disabled: !isOpen || status.isPopUp, run: () => peer.ask(preview, "close", {}) },
    { label: "Close and delete its cookies and storage", danger: true, run: () => peer.ask(preview, "forget", {}) },
  ];
  return (
    <div className="preview-bar hstack">
      <Button icon={ArrowLeft} label="Page back" disabled={!status.canGoBack} onClick={() => go("back")} />
      <Button icon={ArrowRight} label="Page forward" disabled={!status.canGoForward} onClick={() => go("forward")} />
      <Button icon={RotateCw} label="Reload the page" disabled={!isOpen} onClick={() => go("reload")} />
      <form
        className="preview-address hstack"
        onSubmit={(event) => {
          event.preventDefault();
          const typed = edited;
          // Otherwise the on-screen keyboard would go on covering the page.
          if (document.body.hasAttribute("data-keyboard")) addressRef.current?.blur();
          void open(typed ?? status.url ?? "").then(
            (taken) => taken && setEdited((now) => (now === typed ? undefined : now)),
          );
        }}
      >
        <input
          ref={addressRef}
          className="field"
          aria-label="Address"
          placeholder="localhost:3000, or a file"
          inputMode="url"
          enterKeyHint="go"
          autoCapitalize="none"
          autoComplete="off"
          spellCheck={false}
          data-takes-focus={status.url === undefined || undefined}
          value={edited ?? status.url ?? ""}
          onChange={({ target }) => setEdited(target.value)}
          onFocus={({ target }) => target.select()}
          onKeyDown={(event) => {
            if (event.key !== "Escape" || edited === undefined) return;
            event.preventDefault();
            setEdited(undefined);
          }}
        />
        {status.loading && <Spinner />}
      </form>
      <span className="preview-gap" />
      <Button
        className="preview-keyboard"
        icon={Keyboard}
        label="Type into the page"
        disabled={!isOpen}
        onClick={panel.showKeyboard}
      />
      <Button
        className="preview-pick"
        icon={SquareDashedMousePointer}
        label="Pick an element"
        aria-pressed={panel.isPicking}
        disabled={!isOpen || status.problem !== undefined || status.dialog !== undefined}
        onClick={panel.togglePicking}
      />
      <Menu align="end" entries={sizes}>
        <Button icon={preset?.icon ?? Maximize} label="Page size" disabled={!isOpen} />
      </Menu>
      <Button
        look="ghost"
        className="preview-console-button"
        icon={SquareChevronRight}
        aria-label={errors > 0 ? `Console, ${counted(errors, "error")}` : "Console"}
        aria-pressed={panel.showsConsole}
        data-tooltip="Console"
        disabled={!isOpen}
        onClick={panel.toggleConsole}
      >
        {errors > 0 && <span>{errors}</span>}
      </Button>
      <Menu align="end" entries={options}>
        <Button icon={Ellipsis} label="Preview options" />
      </Menu>
    </div>
  );
}
