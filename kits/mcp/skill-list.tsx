import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Callout, format, Skeleton, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { Field, SettingRow, SettingsSection, TextInput } from "tau/kit/widgets";
import { AddDialog, type ListProps, SavingSwitch, SCOPE_LABELS } from "./list-parts.tsx";
import { setups, type Target } from "./protocol.ts";

/** A longer list gets a filter. */
const FEW = 12;

function SkillDialog({ target, label, trusted, added }: ListProps & { added: () => void }): ReactNode {
  const { peer } = useWorkbench();
  const add = (where: Target, typed: (name: string) => string): Promise<void> =>
    peer
      .ask(setups, "add-skill", {
        ...where,
        name: typed("name"),
        description: typed("description"),
        instructions: typed("instructions"),
      })
      .then(added);
  return (
    <AddDialog
      title={`Add a skill to ${label}`}
      target={target}
      inProject={trusted ? "It is written into the project's files." : undefined}
      add={add}
    >
      <Field label="Name" name="name" maxLength={64} placeholder="release-notes" />
      <Field
        label="When to use it"
        name="description"
        spellCheck
        maxLength={1024}
        placeholder="Use it to write the notes for a release."
      />
      <Field label="Instructions" name="instructions" spellCheck rows={6} />
    </AddDialog>
  );
}

export function SkillList(props: ListProps): ReactNode {
  const { target, label } = props;
  const { peer, overlay, host } = useWorkbench();
  const home = useWatched(host, (info) => info.home);
  const [query, setQuery] = useState("");
  const [revision, setRevision] = useState(0);
  const reload = (): void => setRevision((before) => before + 1);
  const { value: skills, error } = useLoaded(setups, "skills", target, revision);
  const found = skills?.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  return (
    <SettingsSection
      title="Skills"
      about="A skill is a set of instructions that the agent reads when a task calls for it."
    >
      {error && (
        <Callout level="error" title={`${label}'s skills could not be listed`}>
          <p>{error}</p>
        </Callout>
      )}
      {!skills && !error && <Skeleton label="Reading the skills" lines={2} />}
      {skills && skills.length > FEW && (
        <TextInput search label="Filter the skills" value={query} onChange={setQuery} />
      )}
      {found?.map(({ name, description, scope, path, on, problem }) => (
        <SettingRow
          key={path}
          id={path}
          label={name}
          setting={{ origin: SCOPE_LABELS[scope] }}
          about={
            problem ? (
              <span className="field-error">
                {format.shortPath(path, home)} is not used: {problem}
              </span>
            ) : (
              <span className="mcp-description" data-tooltip={format.shortPath(path, home)}>
                {description}
              </span>
            )
          }
        >
          {!problem && (
            <SavingSwitch
              key={String(on)}
              label={`Use ${name}`}
              value={on}
              save={(next) => peer.ask(setups, "switch-skill", { ...target, path, on: next }).then(reload)}
            />
          )}
        </SettingRow>
      ))}
      {found?.length === 0 && <SettingRow id="no-skills" label={query ? "No skill matches" : "No skills yet"} />}
      <Button icon={Plus} onClick={() => overlay.set(<SkillDialog {...props} added={reload} />)}>
        Add a skill…
      </Button>
    </SettingsSection>
  );
}
