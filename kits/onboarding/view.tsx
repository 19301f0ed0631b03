import { Sparkles, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Contribution } from "tau/kit";
import { Button, commands, type ComposerState, deferred, draftActions, useWorkbench } from "tau/kit/view";

const Guide = deferred(() => import("./guide.tsx"));
const GuideDialog = deferred(() => import("./dialog.tsx"));
const SEEN = "tau.onboarding/seen";

/** It is part of the new-thread screen, so it covers nothing and leaves the focus in the composer. */
function FirstStart({ composer: { catalog } }: { composer: ComposerState }): ReactNode {
  const { composers, storage } = useWorkbench();
  const [seen, setSeen] = useState(() => storage.get(SEEN) !== null);
  const hasModel = Boolean(catalog?.models.length);
  useEffect(() => {
    if (hasModel && !seen) storage.set(SEEN, "true");
  }, [hasModel, seen, storage]);
  if (seen || hasModel || !catalog) return null;
  const hide = (): void => {
    storage.set(SEEN, "true");
    setSeen(true);
    composers.focus();
  };
  return (
    <section className="onboarding-card" aria-label="Welcome to Tau">
      <Button icon={X} label="Hide the welcome" tooltip="Hide. /welcome brings it back." onClick={hide} />
      <Guide />
    </section>
  );
}

export default [
  draftActions.of({ id: "The welcome", View: FirstStart }),
  commands.of({
    id: "onboarding.show",
    title: "Welcome to Tau",
    group: "Workbench",
    icon: Sparkles,
    slash: "welcome",
    run: ({ overlay }) => overlay.set(<GuideDialog />),
  }),
] satisfies Contribution[];
