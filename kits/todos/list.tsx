import { ChevronUp, Circle, CircleCheck, CircleDot, CircleSlash, ListTodo, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button, StoredValue, useStore, useWorkbench } from "tau/kit/view";
import * as z from "zod/mini";
import type { ThreadInfo } from "../common/api.ts";

type Todos = NonNullable<ThreadInfo["todos"]>;

const MAX_DISMISSED = 50;
const STATUSES = {
  pending: { icon: Circle, label: "To do" },
  active: { icon: CircleDot, label: "In progress" },
  done: { icon: CircleCheck, label: "Done" },
  cancelled: { icon: CircleSlash, label: "Cancelled" },
};

function Entries({ todos, current }: { todos: Todos; current: number }): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const entry = list.current?.children[current];
    if (entry instanceof HTMLElement) list.current?.scrollTo({ top: entry.offsetTop - 2 * entry.offsetHeight });
  }, [current]);
  return (
    <ol ref={list} tabIndex={0}>
      {todos.map(({ text, status }, index) => {
        const { icon: Icon, label } = STATUSES[status];
        return (
          <li key={index} data-status={status}>
            <Icon role="img" aria-hidden={false} aria-label={label} />
            <span dir="auto">{text}</span>
          </li>
        );
      })}
    </ol>
  );
}

export default function TodoList({ info, todos }: { info: ThreadInfo; todos: Todos }): ReactNode {
  const { composers, storage } = useWorkbench();
  const [kept] = useState(() => ({
    open: new StoredValue(storage, "tau.todos/open", z.boolean(), false),
    dismissed: new StoredValue(storage, "tau.todos/dismissed", z.array(z.string()), []),
  }));
  const [open, dismissed] = [useStore(kept.open), useStore(kept.dismissed)];
  // A dismissed list comes back when the agent changes it.
  const version = [info.id, ...todos.map(({ text, status }) => `${status[0]}${text.length}`)].join();
  if (dismissed.includes(version)) return null;

  const active = todos.findIndex(({ status }) => status === "active");
  const current = active >= 0 ? active : todos.findIndex(({ status }) => status === "pending");
  const dismiss = (): void => {
    kept.dismissed.set([...dismissed.slice(-MAX_DISMISSED), version]);
    composers.focus();
  };
  return (
    <section className="todos" aria-label="To-do list">
      <div className="todos-head hstack">
        <button type="button" className="hstack grow" aria-expanded={open} onClick={() => kept.open.set(!open)}>
          <ListTodo />
          <span className="todos-count">
            {info.progress?.done ?? 0} of {info.progress?.total ?? 0} done
          </span>
          <span className="cut grow" dir="auto">
            {!open && todos[current]?.text}
          </span>
          <ChevronUp className="todos-chevron" />
        </button>
        {!info.phase && <Button icon={X} label="Hide the to-do list" onClick={dismiss} />}
      </div>
      {open && <Entries todos={todos} current={current} />}
    </section>
  );
}
