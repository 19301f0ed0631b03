import { type ReactNode, useState } from "react";
import { counted, messageOf } from "tau/kit";
import { Button, Callout, useWorkbench } from "tau/kit/view";
import { Failure } from "tau/kit/widgets";
import { FileChoices } from "../recovery/api.ts";
import { BASIS_LABELS, EFFECT_LABELS, type PreviewedFile } from "./protocol.ts";

/** What needs a decision comes first, and what is certain last. */
const urgency = ({ effect, flag, basis }: PreviewedFile): number =>
  effect === "conflict" ? 0 : flag ? 1 : basis === "inferred" ? 2 : 3;

interface ChoicesProps {
  files: readonly PreviewedFile[];
  notes?: readonly string[];
  words: Record<"list" | "verb" | "cannot" | "failed" | "submit", string>;
  /** `include` names the flagged files that were switched on, and `keep` all that are switched off. */
  submit: (choice: { include: string[]; keep: string[] }) => Promise<void>;
}

/** The files of a rewind or of its undo, and the buttons that start it. */
export function Choices({ files, notes = [], words, submit }: ChoicesProps): ReactNode {
  const { close } = useWorkbench().overlay;
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const [attempt, setAttempt] = useState<{ running?: boolean; error?: string }>({});
  const isChosen = ({ path, flag }: PreviewedFile): boolean => (flag === undefined) !== toggled.has(path);
  const conflicts = files.filter((file) => file.effect === "conflict" && isChosen(file)).length;
  const start = (): void => {
    setAttempt({ running: true });
    const include = files.filter((file) => file.flag && isChosen(file)).map(({ path }) => path);
    const keep = files.filter((file) => !isChosen(file)).map(({ path }) => path);
    submit({ include, keep }).catch((error: unknown) => setAttempt({ error: messageOf(error) }));
  };
  const rows = files
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((file) => {
      const { path, effect, flag, basis } = file;
      const chosen = isChosen(file);
      const about = `${chosen ? EFFECT_LABELS[effect] : "Keep as it is"}. ${basis && !flag ? BASIS_LABELS[basis] : ""}`;
      return { path, chosen, about, warning: flag, isProblem: chosen && effect === "conflict" };
    });
  return (
    <>
      <FileChoices
        label={words.list}
        verb={words.verb}
        files={rows}
        toggle={(switched) => setToggled(toggled.symmetricDifference(new Set(switched)))}
      />
      {notes.length > 0 && <p className="rewind-notes">{notes.join(" ")}</p>}
      {conflicts > 0 && (
        <Callout level="warning" title={`${counted(conflicts, "file")} ${words.cannot}`}>
          <p>A file conflicts with a later change. Deselect it to keep it as it is.</p>
        </Callout>
      )}
      {attempt.error && <Failure title={words.failed} text={attempt.error} />}
      <div className="dialog-actions">
        <Button data-takes-focus onClick={close}>
          Cancel
        </Button>
        <Button look="primary" disabled={conflicts > 0 || attempt.running} onClick={start}>
          {words.submit}
        </Button>
      </div>
    </>
  );
}
