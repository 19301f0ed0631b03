import { ArrowDown, ArrowUp, CircleDollarSign, Eye, EyeOff, Star } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import type { Offering } from "../../../machines/client/models/offerings.ts";
import { scorerFor } from "../../../machines/client/search/text-match.ts";
import { useConfig } from "../../hooks.ts";
import { changePreferences, toggleFavourite, toggleHidden } from "../../models/choosing.ts";
import { detailsOf } from "../../models/describe.ts";
import { BrandMark } from "../../models/marks.tsx";
import { type RuntimeEntry, useOfferings, useRuntimes } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsScope, SettingsSection, useSetting } from "../layout.tsx";
import { PriceDialog } from "./price-dialog.tsx";
import { MODELS } from "./rows.ts";
import { SettingsTable } from "./table.tsx";
import { ProjectTrust } from "./trust-row.tsx";

const PAGE_ROWS = 40;

/** A model that is not in the user's order is added at its end. Moving the last one down removes it. */
function movedIn(order: readonly string[], key: string, by: 1 | -1): string[] {
  const [at, others] = [order.indexOf(key), order.filter((other) => other !== key)];
  if (at < 0) return by < 0 ? [...order, key] : others;
  return at + by >= order.length ? others : others.toSpliced(Math.max(0, at + by), 0, key);
}

function ModelSettings({
  offering,
  favourite,
  ordered,
}: {
  offering: Offering;
  favourite: boolean;
  ordered: boolean;
}): ReactNode {
  const workbench = useWorkbench();
  const project = use(SettingsScope);
  const { key, runtime, model, hidden } = offering;
  const move = (by: 1 | -1) => () =>
    changePreferences(workbench, project, runtime, ({ order }) => ({ order: movedIn(order, model.key, by) }));
  const editPrice = (): void => workbench.overlay.set(<PriceDialog offering={offering} project={project} />);
  return (
    <SettingRow id={key} label={model.name} about={detailsOf(offering)} icon={<BrandMark brand={model.provider} />}>
      <Button
        icon={ArrowUp}
        label="Move up"
        data-repeatable
        tooltip={ordered ? "Move up" : "Move to the top of the list"}
        onClick={move(-1)}
      />
      <Button
        icon={ArrowDown}
        label="Move down"
        data-repeatable
        aria-disabled={!ordered}
        onClick={ordered ? move(1) : undefined}
      />
      <Button icon={CircleDollarSign} label="Set the price" onClick={editPrice} />
      <Button
        icon={hidden ? EyeOff : Eye}
        label="Hide"
        tooltip={hidden ? "Hidden from the model picker" : "Hide from the model picker"}
        aria-pressed={hidden}
        onClick={() => toggleHidden(workbench, project, offering)}
      />
      <Button
        className="pin"
        icon={Star}
        label="Pin"
        aria-pressed={favourite}
        onClick={() => toggleFavourite(workbench, offering)}
      />
    </SettingRow>
  );
}

function RuntimeModels({
  runtime: { id, label, catalog },
  offerings,
}: {
  runtime: RuntimeEntry;
  offerings: readonly Offering[];
}): ReactNode {
  const [query, setQuery] = useState("");
  const [limit, setLimit] = useState(PAGE_ROWS);
  const favourites = useConfig("favouriteModels") ?? [];
  const preferences = useSetting<{ hidden?: string[]; order?: string[] }>("modelPreferences", id);
  const { hidden = [], order = [] } = preferences.value ?? {};
  const score = scorerFor(query);
  const found = offerings.filter(({ runtime, words }) => runtime === id && score(words) > 0);
  const nothing = !catalog
    ? `Loading ${label}'s models…`
    : catalog.models.length === 0
      ? "Add a provider to see its models here."
      : "No model matches.";
  return (
    <SettingsSection title={`${label}'s models`}>
      <SettingRow
        id={`modelPreferences.${id}`}
        label="Model picker"
        about={`Reorder, hide or pin models. Pins apply to all projects.${hidden.length > 0 ? ` ${hidden.length} hidden.` : ""}`}
        setting={preferences}
      >
        <TextInput search label="Filter the models" value={query} onChange={setQuery} />
      </SettingRow>
      {found.slice(0, limit).map((offering) => (
        <ModelSettings
          key={offering.key}
          offering={offering}
          favourite={favourites.includes(offering.key)}
          ordered={order.includes(offering.model.key)}
        />
      ))}
      {found.length === 0 && <output className="picker-empty">{nothing}</output>}
      {found.length > limit && (
        <Button onClick={() => setLimit(limit + 2 * PAGE_ROWS)}>Show more of {found.length.toLocaleString()}</Button>
      )}
    </SettingsSection>
  );
}

export default function ModelsPage(): ReactNode {
  const runtimes = useRuntimes();
  const offerings = useOfferings(runtimes, use(SettingsScope));
  return (
    <>
      <ProjectTrust />
      <SettingsTable sections={MODELS} />
      {runtimes
        .filter(({ id, catalog }) => id === "pi" || catalog?.models.length)
        .map((runtime) => (
          <RuntimeModels key={runtime.id} runtime={runtime} offerings={offerings} />
        ))}
    </>
  );
}
