import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { Binding } from "../../../machines/keys/bindings.ts";
import { isForTyping, isReservedByBrowsers } from "../../../machines/keys/chords.ts";
import { collisionsOf, CONTEXTS } from "../../../machines/keys/collisions.ts";
import { whenClauseError } from "../../../machines/keys/when.ts";
import { capitalized, formatChord, IS_MAC } from "../../format.ts";
import { useSlot } from "../../hooks.ts";
import { useBindings } from "../../keys/live-bindings.ts";
import { chordOfEvent } from "../../keys/use-shortcuts.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { Field, Form } from "../../primitives/form.tsx";
import { attempt } from "../../primitives/toasts.tsx";
import { type Command, commands, userKeymap } from "../../slots.ts";
import { useWorkbench } from "../../workbench.ts";

/** These keep working in the dialog, so that the keyboard can leave it. */
const OWN_KEYS = new Set(["tab", "shift+tab", "enter", "escape"]);

export function RecordDialog({ command, replaced }: { command: Command; replaced?: Binding }): ReactNode {
  const workbench = useWorkbench();
  const { close } = workbench.overlay;
  const keymap = useSlot(userKeymap);
  const bindings = useBindings();
  const usual = command.when ?? "";
  const [chord, setChord] = useState(replaced?.chord);
  const [when, setWhen] = useState(replaced?.when ?? usual);

  const fault = whenClauseError(when);
  const recorded: Binding | undefined =
    chord === undefined || fault
      ? undefined
      : { command: command.id, chord, when: when.trim(), inSettings: command.inSettings ?? false, custom: true };
  const namesIn = (clause: string): string[] => [...(clause.match(/[\w.]+/g) ?? [])];
  const known = new Set([...Object.keys(CONTEXTS), ...useSlot(commands).flatMap((other) => namesIn(other.when ?? ""))]);
  const unknownNames = [...new Set(namesIn(when)).difference(known)];
  const warnings = !recorded
    ? []
    : [
        ...collisionsOf(recorded, bindings).map(
          (other) =>
            `“${workbench.commands.find(other.command)?.title}” uses this shortcut too. Only one of the two will run.`,
        ),
        ...(isReservedByBrowsers(recorded.chord, IS_MAC) ? ["Browsers reserve this shortcut."] : []),
        ...(/^mod\+[acvxzy]$/.test(recorded.chord)
          ? ["This shortcut is used for editing text, which would stop working."]
          : []),
        ...unknownNames.map((name) => `The condition ${name} is unknown, so it is never true.`),
        ...(isForTyping(recorded.chord) ? ["This key types a character, so it only works outside text fields."] : []),
      ];
  const save = (added: readonly Binding[]): void => {
    const isSame = (a: Binding, b?: Binding): boolean => a.chord === b?.chord && a.when === b.when;
    const kept = bindings.filter(
      (other) => other.command === command.id && !isSame(other, replaced) && !isSame(other, added[0]),
    );
    const entry = [...added, ...kept].map((binding) =>
      binding.when === usual ? binding.chord : { key: binding.chord, when: binding.when },
    );
    close();
    attempt(() => keymap?.save(workbench, command.id, entry));
  };
  const record = (event: KeyboardEvent): void => {
    const pressed = chordOfEvent(event.nativeEvent);
    if (pressed === undefined || OWN_KEYS.has(pressed)) return;
    event.preventDefault();
    event.stopPropagation();
    setChord(pressed);
  };

  return (
    <Dialog title={command.title}>
      <Form submit={() => recorded && save([recorded])}>
        <Field
          label="Shortcut"
          className="recorder"
          readOnly
          autoFocus
          placeholder="Press the keys"
          value={chord ? formatChord(chord) : ""}
          onKeyDown={record}
        />
        <Field label="When" placeholder="Anywhere" aria-invalid={fault !== undefined} value={when} onChange={setWhen} />
        <p className="quiet field-note">
          Combine these conditions with &&, || and !: {Object.keys(CONTEXTS).join(", ")}.
        </p>
        <output className="field-warnings">
          {fault && <p className="field-error">{capitalized(fault)}.</p>}
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </output>
        <Dialog.Actions verb="Save" disabled={!recorded}>
          {replaced && <Button onClick={() => save([])}>Remove</Button>}
          <span className="grow" />
        </Dialog.Actions>
      </Form>
    </Dialog>
  );
}
