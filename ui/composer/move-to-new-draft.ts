import type { OutboxItem } from "../../machines/client/outbox/outbox.ts";
import { DEFAULT_MODE } from "../../machines/protocol/prompt.ts";
import { textOfAnswer } from "../../machines/protocol/question.ts";
import type { Workbench } from "../workbench.ts";
import { focusComposer } from "./field.ts";

/** Moves an outbox item whose thread or remote host is gone into a new draft on the local host. */
export function moveToNewDraft(workbench: Workbench, { id, content, answer }: OutboxItem): void {
  const { whereabouts, outbox, project } = workbench;
  const isHome = whereabouts.machine === undefined;
  const drafts = isHome ? workbench.drafts : whereabouts.draftsOn(undefined);
  const draft = crypto.randomUUID();
  drafts.change(draft, {
    fresh: { at: Date.now(), cwd: isHome ? project.current : undefined },
    mode: content.mode === DEFAULT_MODE ? undefined : content.mode,
    access: content.access ?? content.maxAccess,
  });
  drafts.restore(draft, answer ? { ...content, text: textOfAnswer(answer.value) } : content);
  outbox.send({ type: "discard", id });
  if (!isHome) return whereabouts.go(undefined, { draft });
  workbench.navigation.openThread(draft);
  focusComposer();
}
