import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { FieldRows, RequestForm, useFreshRequest, useTyped, Waiting } from "./form.tsx";
import { type Request, requests, type Where } from "./protocol.ts";
import { known } from "./state.ts";

function EditForm({ where, request }: { where: Where; request: Request }): ReactNode {
  const { peer } = useWorkbench();
  const { url, label, title, body, state } = request;
  const [changes, type, forget] = useTyped(url);
  const fields = { title, body, draft: state === "draft", ...changes };
  const send = async (): Promise<string> => {
    await known.current.learn(where.cwd, peer.ask(requests, "edit", { ...where, url, changes }));
    forget();
    return `Saved ${label}.`;
  };
  return (
    <RequestForm verb="Save" ready={fields.title.trim() !== ""} send={send}>
      <FieldRows fields={fields} type={type} />
    </RequestForm>
  );
}

export function EditDialog({ where }: { where: Where }): ReactNode {
  const { value: request, error } = useFreshRequest(where);
  return (
    <Dialog title={`Edit ${request?.label ?? "pull request"}`}>
      {request ? <EditForm where={where} request={request} /> : <Waiting error={error} />}
    </Dialog>
  );
}
