import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { counted, modelsOf } from "tau/kit";
import { Button, Callout, format, Skeleton, useActor, useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection, Switch, TextInput, useSetting } from "tau/kit/widgets";
import { modelCatalog, MODELS_DEV, type SettingName, type Status, VARIABLES } from "./protocol.ts";

const FIELDS = {
  url: { label: "Address", about: "The URL of the catalog.", placeholder: "https://…/models.json" },
  key: {
    label: "Public key",
    about: "Tau only accepts a catalog that is signed with this key.",
    placeholder: "Ed25519, in base64",
  },
  datesUrl: { label: "Source of release dates", about: "A file in the format of models.dev.", placeholder: MODELS_DEV },
};
const PROBLEMS = { refused: "The catalog was refused", unreachable: "The catalog could not be fetched" };

function Field({ name, overridden }: { name: SettingName; overridden: boolean }): ReactNode {
  const setting = useSetting<unknown>("kitSettings", `tau.model-catalog/${name}`);
  const { label, about, placeholder } = FIELDS[name];
  return (
    <SettingRow id={name} label={label} about={about} setting={overridden ? { origin: "Environment" } : undefined}>
      <TextInput
        label={label}
        placeholder={overridden ? `Set by ${VARIABLES[name]}` : placeholder}
        value={!overridden && typeof setting.value === "string" ? setting.value : ""}
        disabled={overridden || setting.locked}
        onChange={(text) => setting.set(text.trim() || undefined)}
      />
    </SettingRow>
  );
}

function ReleaseDates({ overridden }: Status): ReactNode {
  const { value, locked, set } = useSetting<unknown>("kitSettings", "tau.model-catalog/releaseDates");
  const label = "Use release dates";
  return (
    <SettingsSection title="Release dates">
      <SettingRow
        id="releaseDates"
        label={label}
        about="Tau downloads them when you sort the model picker by Newest, at most once a day."
      >
        <Switch
          label={label}
          value={value !== false}
          disabled={locked}
          onChange={(on) => set(on ? undefined : false)}
        />
      </SettingRow>
      <div className="model-catalog-fields">
        <Field name="datesUrl" overridden={overridden.includes("datesUrl")} />
      </div>
    </SettingsSection>
  );
}

function stateOf({ state, reason }: Status): string {
  if (state === "off") return "Off until an address and a key are set.";
  if (state === "offline") return `Not fetched while ${reason} is set. The last good copy stays in use.`;
  return state === "checking" ? "Checking…" : "On. Tau checks once a day.";
}

function Revision({ revision, models }: Status): ReactNode {
  const listed = useActor(modelsOf("pi"))?.models ?? [];
  const offered = models.filter((key) => listed.some((model) => model.key === key)).length;
  const share = `The picker offers ${offered} of its ${counted(models.length, "model")}.`;
  const why =
    offered < models.length
      ? " A model appears once its provider is set up, unless your models.json already defines it."
      : "";
  return (
    <SettingRow id="revision" label="Revision" about={revision === undefined ? undefined : share + why}>
      <span className="model-catalog-value">{revision ?? "None"}</span>
    </SettingRow>
  );
}

export default function ModelCatalogPage(): ReactNode {
  const { attempt, peer } = useWorkbench();
  const status = useActor(modelCatalog);
  if (!status) return <Skeleton label="Loading the model catalog" />;
  const { state, reason, overridden, revision, checkedAt, problem } = status;
  return (
    <>
      <SettingsSection
        title="Model catalog"
        about="Optional. A signed catalog adds models that Pi does not list yet, in all projects."
      >
        <div className="model-catalog-fields">
          <Field name="url" overridden={overridden.includes("url")} />
          <Field name="key" overridden={overridden.includes("key")} />
        </div>
        <SettingRow id="refresh" label="Status" about={<output>{stateOf(status)}</output>}>
          <Button
            icon={RefreshCw}
            disabled={state === "off" || state === "offline"}
            onClick={() => attempt(() => peer.ask(modelCatalog, "refresh", {}))}
          >
            Refresh
          </Button>
        </SettingRow>
        {(state !== "off" || revision !== undefined) && (
          <>
            <Revision {...status} />
            <SettingRow id="checked" label="Last check">
              <span className="model-catalog-value">
                {checkedAt === undefined ? "Never" : format.moment(checkedAt)}
              </span>
            </SettingRow>
          </>
        )}
        <div className="model-catalog-problem" aria-live="polite">
          {state === "off" && reason && (
            <Callout level="error" title="The source cannot be used">
              <p>{reason}</p>
            </Callout>
          )}
          {problem && (
            <Callout level={problem.kind === "refused" ? "error" : "warning"} title={PROBLEMS[problem.kind]}>
              <p>{problem.cause}</p>
              <p>
                {revision !== undefined && `Revision ${revision} stays in use. `}
                {problem.kind === "refused"
                  ? "Check the address and the key, or tell its publisher."
                  : "Tau tries again in an hour."}
              </p>
            </Callout>
          )}
        </div>
      </SettingsSection>
      <ReleaseDates {...status} />
    </>
  );
}
