import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { commands, deferred, draftActions, settingsPages, useStore } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { progress } from "./progress.ts";

const Guide = deferred(() => import("./guide.tsx"));

/** It is part of the new-thread screen, so it covers nothing and leaves the focus in the composer. */
function GuideUnlessClosed({ composer }: { composer: ComposerState }): ReactNode {
  const closed = useStore(progress.current.closed);
  return (
    !closed && (
      <>
        <span className="onboarding-expected" hidden />
        <Guide composer={composer} />
      </>
    )
  );
}

export default [
  progress.effect,
  draftActions.of({ id: "The set-up guide", needs: "write", order: 100, View: GuideUnlessClosed }),
  commands.of({
    id: "onboarding.show",
    title: "Welcome to Tau",
    group: "Workbench",
    icon: Sparkles,
    slash: "welcome",
    inSettings: true,
    run({ navigation, composers }) {
      const { draft, info, cwd } = composers.onScreen;
      progress.current.closed.set(false);
      navigation.closeSettings();
      if (!draft.fresh || navigation.isOnList) navigation.openDraft(info?.project ?? cwd);
    },
  }),
  settingsPages.of({
    id: "welcome",
    within: "general",
    order: 30,
    needs: "write",
    title: "Set-up guide",
    icon: Sparkles,
    keywords: "setup getting started first run onboarding",
    View: deferred(() => import("./settings-section.tsx")),
  }),
] satisfies Contribution[];
