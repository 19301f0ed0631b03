import type { Workbench } from "tau/kit/view";
import { review, type ReviewBase } from "../review/protocol.ts";
import { EditDialog } from "./edit-dialog.tsx";
import { look } from "./following.ts";
import { MergeDialog } from "./merge-dialog.tsx";
import { OpenDialog } from "./open-dialog.tsx";
import type { Where } from "./protocol.ts";
import { known } from "./state.ts";
import { describeState } from "./words.ts";

export function whereIs({ route, views }: Workbench, cwd: string): Where {
  const info = views.view(route.current.id)?.info;
  return { cwd, thread: info?.cwd === cwd ? info.id : undefined };
}

export function visit(url: string | undefined): void {
  if (url) window.open(url, "_blank", "noopener,noreferrer");
}

export const ACTIONS = {
  open: (workbench, cwd) => workbench.overlay.set(<OpenDialog where={whereIs(workbench, cwd)} />),
  edit: (workbench, cwd) => workbench.overlay.set(<EditDialog where={whereIs(workbench, cwd)} />),
  merge: (workbench, cwd) => workbench.overlay.set(<MergeDialog where={whereIs(workbench, cwd)} />),
  visit: (_workbench, cwd) => visit(known.current.statuses.current.get(cwd)?.request?.url),
  async refresh(workbench, cwd) {
    const { noun, request, problem } = await look(workbench, known.current, whereIs(workbench, cwd), true);
    if (problem) workbench.toast(problem, { level: "error" });
    else workbench.toast(request ? `${request.label} is ${describeState(request)}.` : `This branch has no ${noun}.`);
  },
} satisfies Record<string, (workbench: Workbench, cwd: string) => unknown>;

/** Review asks at every change of a file, so the forge is asked only about a branch that is new to this page. */
export async function baseOf(workbench: Workbench, cwd: string): Promise<ReviewBase | undefined> {
  const { branch } = await workbench.peer.ask(review, "standing", { cwd });
  const before = known.current.statuses.current.get(cwd);
  const holds = before && (before.branch === branch || !before.noun);
  const { request } = holds ? before : await look(workbench, known.current, whereIs(workbench, cwd));
  return request?.state === "open" || request?.state === "draft"
    ? { branch: request.base, url: request.url }
    : undefined;
}
