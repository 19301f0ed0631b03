import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, commands, deferred, useStore } from "tau/kit/view";
import { ask, questions } from "./questions.ts";

const Card = deferred(() => import("./card.tsx"));

function Latest({ thread }: { thread: string }): ReactNode {
  const question = useStore(questions.current, (all) => all[thread]);
  return question && <Card thread={thread} question={question} />;
}

export default [
  questions.effect,
  aboveComposer.of({ id: "Side question", View: ({ composer }) => <Latest thread={composer.id} /> }),
  commands.of({
    id: "sideQuestions.ask",
    title: "Ask a side question",
    group: "Thread",
    icon: MessageCircleQuestion,
    slash: "btw",
    takesText: true,
    available: ({ composers }) => composers.onScreen.info?.capabilities.sideQuestions === true,
    run(workbench, text) {
      const { id, draft } = workbench.composers.onScreen;
      if (text !== undefined) return ask(workbench, id, text);
      workbench.drafts.change(id, { text: `/btw ${draft.text}` });
      return workbench.composers.focus();
    },
  }),
] satisfies Contribution[];
