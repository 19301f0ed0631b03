import { ListTodo } from "lucide-react";
import type { Contribution } from "tau/kit";
import { aboveComposer, deferred, toolCards } from "tau/kit/view";

const TodoList = deferred(() => import("./list.tsx"));

export default [
  aboveComposer.of({
    id: "To-do list",
    View: ({ composer: { id, info } }) => !!info?.todos?.length && <TodoList key={id} info={info} todos={info.todos} />,
  }),
  // Pi's example extension and OpenCode name their tools so.
  ...["todo", "todowrite"].map((tool) =>
    toolCards.of({
      tool,
      icon: ListTodo,
      verbs: ["Use the to-do list", "Using the to-do list", "Used the to-do list"],
      subject: ({ action, text, id }) => [action, text ?? id].filter(Boolean).join(" "),
    }),
  ),
] satisfies Contribution[];
