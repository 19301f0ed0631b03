import { type ReactNode, useCallback, useState } from "react";
import { Spinner, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, Field } from "tau/kit/widgets";
import { useKitSettings } from "../common/api.ts";
import { review } from "../review/protocol.ts";
import { FieldRows, RequestForm, useTyped, Waiting } from "./form.tsx";
import { type Plan, requests, type Where } from "./protocol.ts";
import { known } from "./state.ts";
import { Uncommitted } from "./uncommitted.tsx";

/** The model that writes commit messages. Pi's login to a provider is not the one that another runtime uses. */
function useWriter(cwd: string): string | undefined {
  const chosen = useKitSettings(cwd)?.["tau.review/model"];
  const { runtime, modelKey } = useWorkbench().composers.onScreen;
  return typeof chosen === "string" ? chosen : runtime === "pi" ? modelKey : undefined;
}

function OpenForm({ where, plan }: { where: Where; plan: Plan }): ReactNode {
  const { peer, kits, asOneCommand } = useWorkbench();
  const { cwd } = where;
  const { branch, noun } = plan;
  const [typed, type, forget] = useTyped(`${cwd}\0${branch}`);
  const [base, setBase] = useState(plan.base);
  const [settledBase, settleBase] = useState(base);
  const model = useWriter(cwd);
  const suggestion = useLoaded(
    useCallback(
      () => (model ? peer.ask(requests, "suggest", { cwd, base: settledBase, model }) : undefined),
      [peer, cwd, settledBase, model],
    ),
  );
  const canPush = useWatched(kits, (list) =>
    list.kits.some(({ manifest, status }) => `kit/${manifest.id}` === review.path && status === "on"),
  );
  const pushes = plan.unpushed && canPush;
  // What the user types always wins.
  const fields = { title: plan.title, body: plan.body, draft: false, ...suggestion.value, ...typed };
  const send = async (): Promise<string> => {
    if (pushes) {
      const now = await asOneCommand(() => peer.ask(review, "standing", { cwd }));
      if (now.branch !== branch) throw new Error(`The folder is no longer on ${branch}.`);
      await peer.ask(review, "push", { cwd });
    }
    const opening = peer.ask(requests, "open", { ...where, branch, base: base.trim(), fields });
    const { request } = await known.current.learn(cwd, opening);
    forget();
    return `Created ${request?.label ?? `the ${noun}`}.`;
  };
  return (
    <RequestForm
      verb={pushes ? "Push and create" : "Create"}
      ready={fields.title.trim() !== "" && base.trim() !== ""}
      send={send}
    >
      <Field
        label={
          <span>
            Merge <code>{branch}</code> into this base branch of {plan.into}
          </span>
        }
        value={base}
        onChange={setBase}
        onBlur={() => settleBase(base.trim())}
      />
      <FieldRows fields={fields} type={type} />
      <output className="request-line quiet hstack">
        {model && suggestion.loading ? (
          <>
            <Spinner /> Writing a suggestion…
          </>
        ) : suggestion.error ? (
          `No suggestion: ${suggestion.error}`
        ) : plan.unpushed && !canPush ? (
          "Some commits are not pushed, and will be left out."
        ) : (
          "Only committed changes are included."
        )}
      </output>
    </RequestForm>
  );
}

export function OpenDialog({ where }: { where: Where }): ReactNode {
  const { overlay } = useWorkbench();
  const { value: plan, error } = useLoaded(requests, "plan", where);
  const noun = plan?.noun ?? known.current.statuses.current.get(where.cwd)?.noun ?? "pull request";
  return (
    <Dialog title={`Create ${noun}`}>
      <Uncommitted cwd={where.cwd} resume={() => overlay.set(<OpenDialog where={where} />)} />
      {plan ? <OpenForm where={where} plan={plan} /> : <Waiting error={error} />}
    </Dialog>
  );
}
