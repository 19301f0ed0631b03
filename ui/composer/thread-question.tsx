import { type ReactNode, useMemo } from "react";
import type { Drafts } from "../../machines/client/composer/drafts.ts";
import { outboxOn } from "../../machines/client/outbox/outbox.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { createWorkbench } from "../create-workbench.ts";
import { useStore } from "../hooks.ts";
import { useWorkbench, type Workbench, WorkbenchContext } from "../workbench.ts";
import QuestionCard from "./question-card.tsx";

interface ThreadQuestionProps {
  /** The thread's host. It is `undefined` for the one that served the page. */
  machine: string | undefined;
  thread: string;
  question: Question;
  /** Called before an approval. If it returns true, it has shown more of the card, and nothing is approved yet. */
  revealMore?: (card: Element) => boolean;
}

/** Each follows the device's storage for as long as the page lives, so there is one for each host. */
const draftsByHost = new Map<string | undefined, Drafts>();

function answeringOn(workbench: Workbench, machine: string | undefined): Workbench {
  if (machine === workbench.whereabouts.machine) return workbench;
  const drafts = draftsByHost.get(machine) ?? workbench.whereabouts.draftsOn(machine);
  draftsByHost.set(machine, drafts);
  return createWorkbench({ ...workbench, drafts, outbox: outboxOn(workbench.outbox, machine) });
}

/** The composer's card for a question, without the composer. Its answer goes through the outbox to the thread's host. */
export function ThreadQuestion({ machine, thread, question, revealMore }: ThreadQuestionProps): ReactNode {
  const workbench = useWorkbench();
  const there = useMemo(() => answeringOn(workbench, machine), [workbench, machine]);
  const draft = useStore(there.drafts, () => there.drafts.of(thread));
  return (
    <WorkbenchContext value={there}>
      <QuestionCard
        key={question.id}
        revealMore={revealMore}
        composer={{ id: thread, draft, answering: false }}
        question={question}
      />
    </WorkbenchContext>
  );
}
