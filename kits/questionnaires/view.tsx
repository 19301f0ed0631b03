import { MessageCircleQuestion } from "lucide-react";
import type { Contribution } from "tau/kit";
import { toolCards } from "tau/kit/view";

export default [
  toolCards.of({
    tool: "ask_questions",
    icon: MessageCircleQuestion,
    verbs: ["Ask you", "Asking you", "Asked you"],
    subject: ({ questions }) => (questions as { question: string }[]).map(({ question }) => question).join(" "),
  }),
] satisfies Contribution[];
