import type { ReactNode } from "react";
import { Button, Menu, useWorkbench } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import { buffersOf, useBuffer } from "./buffers.ts";
import { type Encoding, ENCODING_LABELS, ENCODINGS } from "./encodings.ts";
import type { BufferActor } from "./machine.ts";
import type { FileName } from "./stored-edits.ts";

const entriesFor = (current: Encoding | undefined, pick: (encoding: Encoding) => void): MenuEntry[] =>
  ENCODINGS.map((encoding) => ({
    label: ENCODING_LABELS[encoding],
    checked: encoding === current,
    run: () => pick(encoding),
  }));

/** For a file that is not valid in the encoding that was tried. */
export function OpenWithEncoding({ file }: { file: FileName }): ReactNode {
  const { stored } = buffersOf(useWorkbench());
  return (
    <Menu entries={() => entriesFor(stored.encodingOf(file), (encoding) => stored.pickEncoding(file, encoding))}>
      <Button>Open with an encoding…</Button>
    </Menu>
  );
}

export function EncodingMenu({ file, actor }: { file: FileName; actor: BufferActor }): ReactNode {
  const { stored } = buffersOf(useWorkbench());
  const { value: state, context } = useBuffer(actor);
  const { encoding = stored.encodingOf(file) ?? "utf-8" } = context.base;
  const entries = (): MenuEntry[] => [
    {
      label: "Reopen with encoding",
      disabled: state !== "clean",
      entries: entriesFor(encoding, (picked) => stored.pickEncoding(file, picked)),
    },
    {
      label: "Save with encoding",
      disabled: state === "conflict" || state === "saving",
      entries: entriesFor(encoding, (picked) => actor.send({ type: "convert", encoding: picked })),
    },
  ];
  // The whole label is too long for a narrow stage.
  const name = ENCODING_LABELS[encoding].replace(/^.*\((.*)\)$/, "$1");
  return (
    <Menu align="end" entries={entries}>
      <Button look="ghost" aria-label={`Encoding: ${name}`}>
        {name}
      </Button>
    </Menu>
  );
}
