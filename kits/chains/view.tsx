import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, deferred, draftActions } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { inboxReasons } from "../inbox/api.ts";
import { KIT, STATUS } from "./protocol.ts";

const Pill = deferred(() => import("./pill.tsx"));
const Waiting = deferred(() => import("./waiting.tsx"));
const Actions = deferred(async () => ({ default: (await import("./waiting.tsx")).InboxActions }));

function AboveComposer({ composer }: { composer: ComposerState }): ReactNode {
  const { info, draft } = composer;
  // A waiting prompt that is being edited keeps what it waits for.
  if (info && draft.blocked?.kit === KIT) return <Pill composer={composer} />;
  return info?.blocked?.kit === KIT && <Waiting info={info} />;
}

export default [
  draftActions.of({ id: "after", needs: "write", order: 10, View: Pill }),
  aboveComposer.of({ id: "after", View: AboveComposer }),
  inboxReasons.of({ status: STATUS, icon: Link2, Actions }),
] satisfies Contribution[];
