export { formatDuration as duration } from "../../machines/client/transcript/work-labels.ts";
export { shortPath } from "../../machines/words.ts";
export {
  ACCESS_LABELS,
  folderName,
  formatCost as cost,
  formatCount as count,
  formatMoment as moment,
  formatWhen as when,
  titleOrUntitled as title,
} from "../format.ts";
