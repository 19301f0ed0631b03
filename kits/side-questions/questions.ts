import { messageOf, threadAt } from "tau/kit";
import { kitState, Store, type Workbench } from "tau/kit/view";

export interface SideQuestion {
  readonly text: string;
  readonly answer?: string;
  readonly failure?: string;
}

/** The latest side question of each thread. They last as long as the page. */
export const questions = kitState(() => new Store<Readonly<Record<string, SideQuestion | undefined>>>({}));

export function show(thread: string, question: SideQuestion | undefined): void {
  const store = questions.current;
  store.set({ ...store.current, [thread]: question });
}

export async function ask({ peer }: Workbench, thread: string, text: string): Promise<void> {
  const [store, asked] = [questions.current, { text }];
  show(thread, asked);
  const outcome = await peer.ask(threadAt(thread), "side-question", asked).then(
    (answer) => ({ answer }),
    (error: unknown) => ({ failure: messageOf(error) }),
  );
  // It may have been dismissed or replaced meanwhile.
  if (store.current[thread] === asked) store.set({ ...store.current, [thread]: { text, ...outcome } });
}
