import { type ReactNode, useState } from "react";
import { Callout, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Select } from "tau/kit/widgets";
import { RequestForm, useFreshRequest, Waiting } from "./form.tsx";
import { type Method, type Request, requests, type Where } from "./protocol.ts";
import { known } from "./state.ts";
import { isGreen } from "./words.ts";

const NAMES = { merge: "Merge", squash: "Squash and merge", rebase: "Rebase and merge" };

function MergeForm({ where, request, methods }: { where: Where; request: Request; methods: Method[] }): ReactNode {
  const { peer } = useWorkbench();
  const { url, head, label, title, base, checks, unpushed } = request;
  const [chosen, choose] = useState<string>();
  const method = methods.find((one) => one === chosen) ?? methods[0];
  if (!method) return <Waiting error="You do not have permission to merge in this repository." />;
  const unpassed = checks.filter((check) => !isGreen(check));
  const send = async (): Promise<string> => {
    const after = await known.current.learn(where.cwd, peer.ask(requests, "merge", { ...where, url, head, method }));
    // Some forges merge in the background.
    return after.request?.state === "merged" ? `Merged ${label}.` : `The server was asked to merge ${label}.`;
  };
  return (
    <RequestForm verb={NAMES[method]} send={send}>
      <p>
        “{title}” will be merged into <code>{base}</code>.
      </p>
      {unpushed && <Callout level="warning" title="This folder has commits that were not pushed" />}
      {unpassed.length > 0 && (
        <Callout level="warning" title="Some checks have not passed">
          <p>{unpassed.map(({ name, state }) => `${name}: ${state}`).join(", ")}</p>
        </Callout>
      )}
      {methods.length > 1 && (
        <div className="request-line hstack">
          <span className="grow">Method</span>
          <Select
            label="Method"
            value={method}
            options={Object.fromEntries(methods.map((one) => [one, NAMES[one]]))}
            onChange={choose}
          />
        </div>
      )}
    </RequestForm>
  );
}

export function MergeDialog({ where }: { where: Where }): ReactNode {
  const { value: request, error } = useFreshRequest(where);
  const methods = useLoaded(requests, "methods", where);
  return (
    <Dialog title={`Merge ${request?.label ?? "pull request"}`}>
      {request && methods.value ? (
        <MergeForm where={where} request={request} methods={methods.value} />
      ) : (
        <Waiting error={error ?? methods.error} />
      )}
    </Dialog>
  );
}
