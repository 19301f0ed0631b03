import { Trash2 } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Button, Callout, format, Skeleton, useLoaded, useStore, useWatched, useWorkbench } from "tau/kit/view";
import { Select, SettingRow, SettingsSection, TextInput, useSetting } from "tau/kit/widgets";
import { CodeSpans } from "../common/api.ts";
import { type AccessLevel, approvalRules, describeGrant, LEVEL_DETAILS, type Rule } from "./protocol.ts";

const LABELS = format.ACCESS_LABELS;

function ProjectDefault({ project }: { project: string }): ReactNode {
  const setting = useSetting<AccessLevel>("access.projects", project);
  const label = `New threads in ${format.folderName(project)}`;
  return (
    <SettingRow id={project} label={label} about={project}>
      <Select
        label={label}
        value={setting.value ?? ""}
        options={{ "": "Same as the default", ...LABELS }}
        disabled={setting.locked}
        onChange={(access) => setting.set((access || undefined) as AccessLevel | undefined)}
      />
    </SettingRow>
  );
}

function Defaults(): ReactNode {
  const { config, navigation } = useWorkbench();
  const usual = useSetting<AccessLevel>("access.default");
  const chosen = useSetting<Record<string, AccessLevel>>("access.projects").value ?? {};
  const onScreen = useStore(config.of(navigation.projectOnScreen))?.project;
  const access = usual.value ?? "default";
  return (
    <SettingsSection
      title="Default access level"
      about="Existing threads keep their level. A project's own settings can only make the default stricter."
    >
      <SettingRow id="access.default" label="New threads" about={LEVEL_DETAILS[access]} setting={usual}>
        <Select
          label="New threads"
          value={access}
          options={LABELS}
          disabled={usual.locked}
          onChange={(to) => usual.set(to as AccessLevel)}
        />
      </SettingRow>
      {[...new Set([onScreen ?? [], Object.keys(chosen)].flat())].map((project) => (
        <ProjectDefault key={project} project={project} />
      ))}
    </SettingsSection>
  );
}

function RuleRow({ rule: { grant, project, thread }, remove }: { rule: Rule; remove: () => void }): ReactNode {
  const { list } = useWorkbench();
  const title = useWatched(list, ({ rows }) => rows.find(({ id }) => id === thread)?.title);
  const allowed = describeGrant(grant);
  const scope = thread === undefined ? "Always" : title ? `In the thread "${title}"` : "In one thread";
  return (
    <div className="setting-row hstack">
      <div className="setting-text">
        <div>
          Allow <CodeSpans text={allowed} />
        </div>
        <p className="quiet">
          {scope} · {project}
        </p>
      </div>
      <Button icon={Trash2} aria-label={`Remove the rule for ${allowed.replaceAll("`", "")}`} onClick={remove}>
        Remove
      </Button>
    </div>
  );
}

function Rules(): ReactNode {
  const { attempt, peer } = useWorkbench();
  const [removed, setRemoved] = useState<readonly string[]>([]);
  const { value, error } = useLoaded(useCallback(() => peer.ask(approvalRules, "list", {}), [peer]));
  const rules = value?.filter(({ id }) => !removed.includes(id)).toReversed();
  const remove = async (id: string): Promise<void> => {
    await peer.ask(approvalRules, "remove", { id });
    setRemoved((before) => [...before, id]);
  };
  return (
    <SettingsSection
      title="Remembered approvals"
      about="Only you can add these rules. A repository cannot. A project's rules also apply in its worktrees."
    >
      {error && <Callout level="error" title="The rules could not be loaded" text={error} />}
      {!rules && !error && <Skeleton label="Loading the rules" lines={2} />}
      {rules?.length === 0 && (
        <p className="quiet">No rules yet. When an agent asks for approval, you can choose to remember your answer.</p>
      )}
      {rules?.map((rule) => (
        <RuleRow key={rule.id} rule={rule} remove={() => attempt(() => remove(rule.id))} />
      ))}
    </SettingsSection>
  );
}

function Secrets(): ReactNode {
  const setting = useSetting<string[]>("access.secrets");
  const globs = setting.value ?? [];
  const save = (list: string[]): void => setting.set(list.length > 0 ? [...new Set(list)] : undefined);
  return (
    <SettingsSection
      title="Secrets"
      about="In a restricted thread, the agent needs your approval to read keys, tokens, sign-ins, browser profiles, Tau's own data or a project's .env.production. You can add more files."
    >
      {globs.map((glob) => (
        <SettingRow key={glob} id={glob} label={glob}>
          <Button
            icon={Trash2}
            aria-label={`Remove ${glob}`}
            disabled={setting.locked}
            onClick={() => save(globs.filter((other) => other !== glob))}
          >
            Remove
          </Button>
        </SettingRow>
      ))}
      <SettingRow
        id="access.secrets"
        label="Add secret files"
        about="A name or a glob, such as *.pem, config/private or ~/notes."
      >
        <TextInput
          key={globs.length}
          label="Add secret files"
          placeholder="Type and press Enter"
          value=""
          disabled={setting.locked}
          onChange={(glob) => glob.trim() && save([...globs, glob.trim()])}
        />
      </SettingRow>
    </SettingsSection>
  );
}

export default function AccessPage(): ReactNode {
  return (
    <>
      <Defaults />
      <Rules />
      <Secrets />
    </>
  );
}
