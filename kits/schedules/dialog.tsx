import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Refusal, threads } from "tau/kit";
import { Button, format, useLoaded, useRuntimes, useWorkbench } from "tau/kit/view";
import { Dialog, Field, Form, Select, Switch } from "tau/kit/widgets";
import { AccessLevel } from "../access/protocol.ts";
import { goalIn, goalOptions } from "../goals/api.ts";
import { KIT as GOALS } from "../goals/protocol.ts";
import { ModelMenu, nameOf } from "../limits/api.ts";
import { requestOptions } from "../requests/api.ts";
import { type Definition, definition, schedules } from "./protocol.ts";
import { formOf, TimingFields, timingOf } from "./timing-fields.tsx";

const REQUESTS = "tau.requests";
const ACCESS = {
  unset: "Sandbox or stricter default",
  ...Object.fromEntries(AccessLevel.options.map((level) => [level, format.ACCESS_LABELS[level]])),
};

function Labelled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="labelled">
      {label}
      {children}
    </div>
  );
}

function Option(props: Parameters<typeof Switch>[0]): ReactNode {
  return (
    <div className="hstack">
      <span className="grow">{props.label}</span>
      <Switch {...props} />
    </div>
  );
}

/** Adds a schedule, or edits `known`. What the form does not show, such as a mode that the CLI set, stays as it is. */
export function ScheduleDialog({ id: knownId, known }: { id?: string; known?: Definition }): ReactNode {
  const { peer, overlay, project } = useWorkbench();
  const runtimes = useRuntimes();
  const { [GOALS]: _goal, [REQUESTS]: knownRequest, ...otherOptions } = known?.content.kitOptions ?? {};
  const goal = goalIn(known?.content.kitOptions);
  // A second click, or a repeat after a lost answer, saves the same schedule again.
  const [id] = useState(() => knownId ?? crypto.randomUUID());
  const [name, setName] = useState(known?.name ?? "");
  const [timingForm, setTimingForm] = useState(() => formOf(known?.timing));
  const [start, setStart] = useState(known?.start ?? { cwd: project.current ?? "", worktree: true });
  const [content, setContent] = useState(known?.content ?? { text: "" });
  const [check, setCheck] = useState(goal?.check ?? "");
  const [opensRequest, setOpensRequest] = useState(knownRequest !== undefined);

  const { value: projects = [] } = useLoaded(threads, "projects", {});
  const paths = [start.cwd, ...projects.flatMap(({ path, missing }) => (missing ? [] : path))].filter(Boolean);
  const [cwd = ""] = paths;
  const timing = timingOf(timingForm);
  const save = async (): Promise<void> => {
    const kitOptions = {
      ...otherOptions,
      ...((check.trim() !== "" || goal?.check === "") && goalOptions({ ...goal, check: check.trim() })),
      ...(opensRequest && (knownRequest === undefined ? requestOptions() : { [REQUESTS]: knownRequest })),
    };
    // The form has no seconds, so a time that was not edited stays as it was.
    const isUnedited = known && JSON.stringify(timing) === JSON.stringify(timingOf(formOf(known.timing)));
    const given = {
      name,
      timing: isUnedited ? known.timing : timing,
      start: { ...start, cwd },
      content: { ...content, kitOptions: Object.keys(kitOptions).length > 0 ? kitOptions : undefined },
    };
    await peer.ask(schedules, "save", { id, ...Refusal.unlessValid(definition, given, "schedule") });
    overlay.close();
  };
  const pickModel = ({ runtime, model }: { runtime: string; model?: string }): void => {
    const isSameRuntime = runtime === (start.runtime ?? runtime);
    setStart({ ...start, runtime });
    setContent({ ...content, model, ...(!isSameRuntime && { thinking: undefined }) });
  };
  const { runtime } = start;
  const model =
    runtime === undefined ? (content.model ?? "Default model") : nameOf(runtimes, { runtime, model: content.model });
  const isComplete = name.trim() !== "" && content.text.trim() !== "" && cwd !== "" && timing !== undefined;
  return (
    <Dialog title={known ? "Edit the schedule" : "New schedule"} size="large">
      <Form className="schedule-form" submit={save} ready={isComplete} verb={known ? "Save" : "Add"}>
        <Field label="Name" maxLength={80} value={name} onChange={setName} />
        <Field
          label="Prompt"
          rows={4}
          spellCheck
          value={content.text}
          onChange={(text) => setContent({ ...content, text })}
        />
        <TimingFields form={timingForm} change={setTimingForm} />
        <div className="schedule-fields">
          <Labelled label="Project">
            <Select
              label="Project"
              value={cwd}
              options={{
                ...(cwd === "" && { "": "Open a project first" }),
                ...Object.fromEntries(paths.map((path) => [path, format.folderName(path)])),
              }}
              onChange={(path) => setStart({ ...start, cwd: path, base: undefined })}
            />
          </Labelled>
          <Labelled label="Model">
            <ModelMenu pick={pickModel}>
              <Button className="select" aria-label={`Model: ${model}`}>
                <span className="cut">{model}</span>
                <ChevronDown />
              </Button>
            </ModelMenu>
          </Labelled>
          <Labelled label="Access">
            <Select
              label="Access"
              value={content.access ?? "unset"}
              options={ACCESS}
              onChange={(level) => setContent({ ...content, access: AccessLevel.safeParse(level).data })}
            />
          </Labelled>
        </div>
        <Field
          label="Keep working until this check passes"
          placeholder="Optional, such as npm test"
          maxLength={4000}
          value={check}
          onChange={setCheck}
        />
        <Option
          label="Work in a new worktree"
          value={start.worktree}
          onChange={(worktree) => setStart({ ...start, worktree })}
        />
        <Option label="Open a pull request for its changes" value={opensRequest} onChange={setOpensRequest} />
      </Form>
    </Dialog>
  );
}
